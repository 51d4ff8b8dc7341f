// What one would write without Rollscope: DuckDB-WASM's read_parquet on the URLs. It draws nothing, which favours it.
import { AsyncDuckDB, VoidLogger } from '@duckdb/duckdb-wasm'
import workerUrl from '@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js?url'
import wasmUrl from '@duckdb/duckdb-wasm/dist/duckdb-eh.wasm?url'
import { literal } from '../../src/sql/quote.ts'

const database = new AsyncDuckDB(new VoidLogger(), new Worker(workerUrl))
const connected = database.instantiate(new URL(wasmUrl, location.href).href).then(() => database.connect())

const shards = (urls: string[]): string => `read_parquet([${urls.map(literal).join(', ')}], filename = true)`

const baseline = {
  /** Gives the number of rows. */
  async table(urls: string[]): Promise<number> {
    const connection = await connected
    await connection.query(
      `CREATE TABLE t AS SELECT * EXCLUDE (trace, submissions, first_user_messages, system_prompt) FROM ${shards(urls)}`,
    )
    return Number((await connection.query('SELECT count(*) FROM t')).getChildAt(0)!.get(0))
  },

  /** Gives the number of agents. */
  async episode(url: string, id: string): Promise<number> {
    const result = await (await connected).query(`SELECT trace FROM ${shards([url])} WHERE id = ${literal(id)} LIMIT 1`)
    return (JSON.parse(result.getChildAt(0)!.get(0)) as { agents: unknown[] }).agents.length
  },

  /** Finds the shard by the id column first, which spares it every other shard's traces. */
  async link(urls: string[], id: string): Promise<number> {
    const found = await (
      await connected
    ).query(`SELECT filename FROM ${shards(urls)} WHERE id = ${literal(id)} LIMIT 1`)
    return baseline.episode(found.getChildAt(0)!.get(0), id)
  },
}

declare global {
  interface Window {
    baseline: typeof baseline
  }
}

window.baseline = baseline
