// What one would write without Rollscope: DuckDB-WASM's read_parquet on the URLs. It draws nothing, which favours it.
import { AsyncDuckDB, VoidLogger } from '@duckdb/duckdb-wasm'
import workerUrl from '@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js?url'
import wasmUrl from '@duckdb/duckdb-wasm/dist/duckdb-eh.wasm?url'
import { literal } from '../../src/db/quote.ts'

const database = new AsyncDuckDB(new VoidLogger(), new Worker(workerUrl))
const connected = database.instantiate(new URL(wasmUrl, location.href).href).then(() => database.connect())

const shards = (urls: string[]): string => `read_parquet([${urls.map(literal).join(', ')}], filename = true)`

/** Flint's columns, or with `?nested` CalibForge's. */
const { idColumn, episodeColumn, heavyColumns } = location.search.includes('nested')
  ? { idColumn: 'trial_name', episodeColumn: 'messages', heavyColumns: 'rendered_text, rendered_turn_owners' }
  : { idColumn: 'id', episodeColumn: 'trace', heavyColumns: 'submissions, first_user_messages, system_prompt' }

async function firstCell(sql: string): Promise<unknown> {
  return (await (await connected).query(sql)).getChildAt(0)!.get(0)
}

const cellOf = (column: string, urls: string[], id: string): Promise<unknown> =>
  firstCell(`SELECT ${column} FROM ${shards(urls)} WHERE ${idColumn} = ${literal(id)} LIMIT 1`)

const baseline = {
  /** Gives the number of rows. */
  async table(urls: string[]): Promise<number> {
    await firstCell(`CREATE TABLE t AS SELECT * EXCLUDE (${episodeColumn}, ${heavyColumns}) FROM ${shards(urls)}`)
    return Number(await firstCell('SELECT count(*) FROM t'))
  },

  /** Gives the number of agents, or of messages. */
  async episode(url: string, id: string): Promise<number> {
    const cell = await cellOf(episodeColumn, [url], id)
    return (typeof cell === 'string' ? JSON.parse(cell).agents : cell).length
  },

  /** Finds the shard by the id column first, which spares it every other shard's traces. */
  async link(urls: string[], id: string): Promise<number> {
    return baseline.episode((await cellOf('filename', urls, id)) as string, id)
  },
}

declare global {
  interface Window {
    baseline: typeof baseline
  }
}

window.baseline = baseline
