import { BROWSER_RUNTIME } from '@duckdb/duckdb-wasm/blocking'
import wasmUrl from '@duckdb/duckdb-wasm/dist/duckdb-eh.wasm?url'
import { expose, transfer } from '../lib/rpc.ts'
import { messageOf, UserError } from '../lib/user-error.ts'
import { Database, type Row } from './database.ts'

const ready = Database.start(() => WebAssembly.compileStreaming(fetch(wasmUrl)), BROWSER_RUNTIME).catch(
  (cause: unknown) => {
    throw new UserError(
      `The query engine could not start: ${messageOf(cause)}`,
      'Check your connection and reload the page. The site must serve .wasm files as application/wasm.',
    )
  },
)
// Every call reports the failure.
ready.catch(() => {})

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
