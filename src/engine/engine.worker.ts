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
  async keysAndRows(keysSql: string, rowsStem: string, count: number): Promise<{ keys: Float64Array; rows: Row[] }> {
    const database = await ready
    const keys = database.numbers(keysSql)
    const rows = keys.length > 0 ? database.rows(`${rowsStem} (${keys.subarray(0, count).join(', ')})`) : []
    return transfer({ keys, rows }, [keys.buffer])
  },
}

export type EngineApi = typeof api

expose(api)
