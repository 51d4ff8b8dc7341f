import { expose, transfer } from '../../lib/rpc.ts'
import type { Database, Row } from '../../db/database.ts'
import { startInBrowser } from './start-in-browser.ts'

const ready = startInBrowser()

const api = {
  execute: async (...args: Parameters<Database['execute']>): Promise<void> => (await ready).execute(...args),
  rows: async (sql: string): Promise<Row[]> => (await ready).rows(sql),
  columns: async (sql: string, numberCount: number): Promise<ReturnType<Database['columns']>> =>
    (await ready).columns(sql, numberCount),
  parquet: async (sql: string): Promise<Uint8Array> => (await ready).parquet(sql),
  async keysAndRows(keysSql: string, rowsStem: string, count: number): Promise<{ keys: Float64Array; rows: Row[] }> {
    const database = await ready
    const keys = database.numbers(keysSql)
    const rows = keys.length > 0 ? database.rows(`${rowsStem} (${keys.subarray(0, count).join(', ')})`) : []
    return transfer({ keys, rows }, [keys.buffer])
  },
}

export type EngineApi = typeof api

expose(api)
