import type { IndexedSlim } from '../../dataset/slim.ts'
import type { FileVersion } from '../../io/byte-source.ts'
import type { Cached } from '../cache.ts'

export interface CachedSlim extends Cached {
  version: FileVersion
  /** Names the code that made it. Another release reads the file again. */
  recipe: string
  slim: IndexedSlim
}

export function bytesOfSlim({ parquet, ids, preview, columns, records }: IndexedSlim): number {
  return (
    parquet.length +
    (records?.locators.byteLength ?? 0) +
    ids.join('').length +
    preview.join().length +
    JSON.stringify(columns).length
  )
}
