import { openDB, type DBSchema, type IDBPDatabase } from 'idb'
import type { FileVersion } from '../../sources/byte-source.ts'
import type { IndexedSlim } from '../../reading/slim.ts'

export interface CachedSlim {
  version: FileVersion
  /** Names the code that made it. Another release reads the file again. */
  recipe: string
  slim: IndexedSlim
}

interface Schema extends DBSchema {
  slims: { key: string; value: CachedSlim }
  /** Apart from the copies, so that eviction needn't load them. */
  usage: { key: string; value: { key: string; bytes: number; usedAt: number } }
}

export const CACHE_BYTES = 200_000_000
const OPEN_PATIENCE_MS = 1500

/** Slim copies in IndexedDB, the least recently used going first. Where storage is refused or full, it holds nothing. */
export class SlimCache {
  private readonly capacity: number
  private database: Promise<IDBPDatabase<Schema> | undefined> | undefined

  constructor(capacity = CACHE_BYTES) {
    this.capacity = capacity
  }

  get(key: string): Promise<CachedSlim | undefined> {
    return this.use(async (database) => {
      const [cached, usage] = await Promise.all([database.get('slims', key), database.get('usage', key)])
      if (usage) database.put('usage', { ...usage, usedAt: Date.now() }).catch(() => {})
      return cached
    })
  }

  async put(copies: Map<string, CachedSlim>): Promise<void> {
    const fresh = [...copies]
      .map(([key, copy]) => ({ key, bytes: sizeOf(copy), usedAt: Date.now() }))
      .filter(({ bytes }) => bytes <= this.capacity)
    if (fresh.length === 0) return
    await this.use(async (database) => {
      const transaction = database.transaction(['slims', 'usage'], 'readwrite', { durability: 'relaxed' })
      const [slims, usage] = [transaction.objectStore('slims'), transaction.objectStore('usage')]
      const store = async (): Promise<unknown> => {
        const older = (await usage.getAll())
          .filter(({ key }) => !copies.has(key))
          .toSorted((a, b) => b.usedAt - a.usedAt)
        let total = 0
        return Promise.all(
          [...fresh, ...older].flatMap((entry): Promise<unknown>[] => {
            if ((total += entry.bytes) > this.capacity) return [slims.delete(entry.key), usage.delete(entry.key)]
            return copies.has(entry.key) ? [slims.put(copies.get(entry.key)!, entry.key), usage.put(entry)] : []
          }),
        )
      }
      await Promise.all([store(), transaction.done])
    })
  }

  /** Undefined where the browser refuses storage. */
  bytes(): Promise<number | undefined> {
    return this.use(async (database) => (await database.getAll('usage')).reduce((sum, entry) => sum + entry.bytes, 0))
  }

  async clear(): Promise<void> {
    await this.use((database) => Promise.all([database.clear('slims'), database.clear('usage')]))
  }

  private async use<T>(work: (database: IDBPDatabase<Schema>) => Promise<T>): Promise<T | undefined> {
    try {
      const database = await (this.database ??= open())
      return database && (await work(database))
    } catch {
      return undefined
    }
  }
}

async function open(): Promise<IDBPDatabase<Schema> | undefined> {
  const opening = openDB<Schema>('rollscope.cache', 1, {
    upgrade(database) {
      database.createObjectStore('slims')
      database.createObjectStore('usage', { keyPath: 'key' })
    },
    blocking: () => void opening.then((database) => database.close()),
  })
  // Another tab can block the opening for good.
  return Promise.race([
    opening,
    new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), OPEN_PATIENCE_MS)),
  ])
}

function sizeOf({ slim: { parquet, ids, preview, columns, records } }: CachedSlim): number {
  return (
    parquet.length +
    (records?.locators.byteLength ?? 0) +
    ids.join('').length +
    preview.join().length +
    JSON.stringify(columns).length
  )
}
