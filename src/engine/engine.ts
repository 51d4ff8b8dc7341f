import PQueue from 'p-queue'
import type { Remote } from '../lib/rpc.ts'
import { WorkerClient } from '../lib/worker-client.ts'
import type { Row } from './database.ts'
import type { EngineApi } from './engine.worker.ts'

export type { Row }

export interface QueryOptions {
  /** A query that hasn't begun is dropped when this aborts. */
  signal?: AbortSignal
  /** Summaries wait until the rows on screen have been served. */
  background?: boolean
}

/** All that the rest of the app knows of DuckDB. */
export interface Engine {
  execute(statements: string[], files: [name: string, content: Uint8Array][]): Promise<void>
  rows(sql: string, options?: QueryOptions): Promise<Row[]>
  numbers(sql: string, options?: QueryOptions): Promise<Float64Array>
}

/** Compiling DuckDB takes every core for a moment, so it waits for `mayStart`. */
export function startEngine(mayStart: Promise<void>): Engine {
  const started = mayStart.then(
    () =>
      new WorkerClient<EngineApi>(
        new Worker(new URL('./engine.worker.ts', import.meta.url), { type: 'module' }),
        'runs queries',
      ),
  )
  const queue = new PQueue({ concurrency: 1 })
  const enqueue = <T>(
    use: (api: Remote<EngineApi>) => Promise<T>,
    { signal, background }: QueryOptions = {},
  ): Promise<T> =>
    queue.add(
      async () => {
        signal?.throwIfAborted()
        return (await started).call(use)
      },
      { priority: background ? 0 : 1 },
    )
  return {
    execute: (statements, files) => enqueue((api) => api.execute(statements, files)),
    rows: (sql, options) => enqueue((api) => api.rows(sql), options),
    numbers: (sql, options) => enqueue((api) => api.numbers(sql), options),
  }
}
