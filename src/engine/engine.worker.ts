import { BROWSER_RUNTIME } from '@duckdb/duckdb-wasm/blocking'
import wasmUrl from '@duckdb/duckdb-wasm/dist/duckdb-eh.wasm?url'
import { expose, transfer } from '../lib/rpc.ts'
import { messageOf, UserError } from '../lib/user-error.ts'
import { Database, type Row } from './database.ts'

const ready = new Promise<Database>((resolve, reject) => {
  const fail = (cause: unknown): void =>
    reject(
      new UserError(
        `The query engine could not start: ${messageOf(cause)}`,
        'Check your connection and reload the page.',
      ),
    )
  // DuckDB never settles its own promise when the download fails.
  self.addEventListener('unhandledrejection', (event) => {
    event.preventDefault()
    fail(event.reason)
  })
  Database.start(new URL(wasmUrl, self.location.href).href, BROWSER_RUNTIME).then(resolve, fail)
})

const api = {
  execute: async (...args: Parameters<Database['execute']>): Promise<void> => (await ready).execute(...args),
  rows: async (sql: string): Promise<Row[]> => (await ready).rows(sql),
  async numbers(sql: string): Promise<Float64Array> {
    const numbers = (await ready).numbers(sql)
    return transfer(numbers, [numbers.buffer])
  },
}

export type EngineApi = typeof api

expose(api)
