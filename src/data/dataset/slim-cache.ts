import { openDB, type DBSchema, type IDBPDatabase } from 'idb'
import type { FileVersion } from '../../sources/byte-source.ts'
import type { SlimWithIds } from './slim.ts'

export interface CachedSlim {
  version: FileVersion
  /** Names the code that made it. Another release reads the file again. */
  recipe: string
  slim: SlimWithIds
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

  async put(key: string, cached: CachedSlim): Promise<void> {
    const { parquet, ids, preview, columns } = cached.slim
    const bytes = parquet.length + ids.join('').length + preview.join().length + JSON.stringify(columns).length
    if (bytes > this.capacity) return
    await this.use(async (database) => {
      const transaction = database.transaction(['slims', 'usage'], 'readwrite', { durability: 'relaxed' })
      const [slims, usage] = [transaction.objectStore('slims'), transaction.objectStore('usage')]
      const store = async (): Promise<unknown> => {
        let total = bytes
        const others = (await usage.getAll())
          .filter((entry) => entry.key !== key)
          .toSorted((a, b) => b.usedAt - a.usedAt)
        const evicted = others.filter((entry) => (total += entry.bytes) > this.capacity)
        return Promise.all([
          ...evicted.flatMap((entry) => [slims.delete(entry.key), usage.delete(entry.key)]),
          slims.put(cached, key),
          usage.put({ key, bytes, usedAt: Date.now() }),
        ])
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
