import { startInBrowser } from '../engine/start-in-browser.ts'
import { expose } from '../../lib/rpc.ts'
import { UserError } from '../../lib/user-error.ts'
import type { DirectFile } from '../../io/byte-source.ts'
import { identifier, literal } from '../../db/quote.ts'
import { Scratchpad, type Result } from '../../db/scratchpad.ts'

// A second DuckDB, for the user's SQL alone. It can be ended or spoilt without harm to the page's own.

const ShardRequest = XMLHttpRequest
let shardFailure: UserError | undefined

const ready = startInBrowser().then((database) => {
  // This DuckDB has no allow-list, so it is left with no way to the network at all.
  for (const name of ['XMLHttpRequest', 'fetch', 'importScripts', 'WebSocket']) {
    const refuse = function (): never {
      throw new Error('IO Error: the network is closed to SQL')
    }
    Object.defineProperty(globalThis, name, { value: refuse, writable: false, configurable: false })
  }
  database.rows("SET memory_limit = '2GB'")
  return { database, scratchpad: new Scratchpad(database) }
})

/** DuckDB reads without waiting, so a shard's requests have to block. */
function readable(path: string, file: DirectFile): Pick<Blob, 'size' | 'slice'> {
  if (file instanceof Blob) return file
  const slice = (start = 0, end = file.size): Blob => {
    const request = Object.assign(new ShardRequest(), { responseType: 'blob' })
    try {
      request.open('GET', file.url, false)
      for (const header of Object.entries({ ...file.headers, Range: `bytes=${start}-${end - 1}` }))
        request.setRequestHeader(...header)
      request.send()
      if (request.status === 206) return request.response as Blob
      if (request.status === 200) return (request.response as Blob).slice(start, end)
    } catch {
      // Reported below, with no status.
    }
    const cause = request.status ? `HTTP ${request.status}` : 'no reply'
    throw (shardFailure = new UserError(`${path} could not be read (${cause}).`, 'Wait a little, and run it again.'))
  }
  return { size: file.size, slice }
}

const api = {
  async addTable(name: string, parquet: Uint8Array): Promise<void> {
    const { database } = await ready
    database.execute(
      [`CREATE OR REPLACE TABLE ${identifier(name)} AS FROM 'given.parquet'`],
      [['given.parquet', parquet]],
    )
  },

  /** The files stay where they are, and are read by each query. */
  async addView(
    name: string,
    files: [path: string, file: DirectFile | Uint8Array][],
    namesFiles: boolean,
  ): Promise<void> {
    const { database } = await ready
    const names = files.map(([path, file]) => {
      const plain = path.replace(/[*?[\]]/g, '_').replace(/\.gz$/, '')
      database.addFile(plain, file instanceof Uint8Array ? file : readable(path, file))
      return literal(plain)
    })
    const options = namesFiles ? ', union_by_name = true, filename = true' : ''
    withShardFailure(() =>
      database.rows(`CREATE OR REPLACE VIEW ${identifier(name)} AS FROM read_parquet([${names.join(', ')}]${options})`),
    )
  },

  async run(sql: string): Promise<Result> {
    const { scratchpad } = await ready
    return withShardFailure(() => scratchpad.run(sql))
  },

  isSpoilt: async (): Promise<boolean> => (await ready).scratchpad.isSpoilt,
  window: async (first: number, count: number): Promise<unknown[][]> => (await ready).scratchpad.window(first, count),
  distinct: async (column: string, most: number): Promise<string[]> => (await ready).scratchpad.distinct(column, most),
  parquet: async (): Promise<Uint8Array> => (await ready).scratchpad.parquet(),
}

/** DuckDB puts a failed read into words of its own. */
function withShardFailure<T>(work: () => T): T {
  shardFailure = undefined
  try {
    return work()
  } catch (error) {
    throw shardFailure ?? error
  }
}

export type SqlApi = typeof api

expose(api)
