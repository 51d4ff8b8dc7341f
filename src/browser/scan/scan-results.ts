import { rowKey } from '../../table/table.ts'
import { planScan, type ScanPlan } from '../../dataset/scan/plan.ts'
import type { PieceOf, Task } from '../../analysis/tasks.ts'
import { Cache, type Cached } from '../cache.ts'
import type { Table } from '../dataset/dataset-store.ts'
import type { Scan, ScanState } from './scan.ts'
import type { Piece } from '../../dataset/scan/job.ts'

/** The built module's address holds a hash of the workers that it starts. The dev server's doesn't, so it adds when it started. */
const CODE_VERSION = `${import.meta.url.split('/').at(-1)} ${import.meta.env?.DEV_STARTED_AT ?? ''}`
const SAVE_INTERVAL_MS = 2000

const cache = new Cache<Cached & { pieces: unknown[] }>()

/** What one task has found so far in one dataset. It is cached by file, so no episode is read for it twice. */
export class ScanResults<T extends Task> {
  readonly task: T
  readonly byKey = new Map<number, PieceOf<T>['results'][number]>()
  readonly piecesByFile = new Map<number, PieceOf<T>[]>()
  private readonly unsaved = new Set<number>()
  private restoring = Promise.resolve()

  constructor(task: T) {
    this.task = task
  }

  /** Takes in what earlier visits found. */
  restore(table: Table): Promise<void> {
    const read = async (): Promise<void> => {
      const stored = await cache.keys()
      for (const { file, contentKey } of table.shards) {
        const key = this.cacheKey(contentKey)
        if (this.piecesByFile.has(file) || !stored.has(key)) continue
        for (const piece of (await cache.get(key))?.pieces ?? []) this.add(file, piece as PieceOf<T>)
      }
    }
    return (this.restoring = this.restoring.then(read))
  }

  plan(table: Table, keys: Iterable<number>): ScanPlan {
    return planScan(
      table.shards,
      [...keys].filter((key) => !this.byKey.has(key)),
    )
  }

  /** Reads those of `keys` that have no result yet. */
  async complete(
    scan: Scan,
    table: Table,
    keys: Iterable<number>,
    onGrowth: () => void = () => {},
  ): Promise<ScanState> {
    await this.restore(table)
    const save = (): Promise<void> => {
      const changed = table.shards.filter(({ file }) => this.unsaved.delete(file))
      return cache.put(
        new Map(
          changed.map(({ file, contentKey }) => {
            const pieces = this.piecesByFile.get(file)!
            return [
              this.cacheKey(contentKey),
              { pieces, bytes: pieces.reduce((sum, piece) => sum + bytesOf(piece), 0) },
            ]
          }),
        ),
      )
    }
    const saver = setInterval(save, SAVE_INTERVAL_MS)
    try {
      return await scan.run(this.plan(table, keys), this.task, (file, piece) => {
        if (piece.rows.length === 0) return
        this.add(file, piece)
        this.unsaved.add(file)
        onGrowth()
      })
    } finally {
      clearInterval(saver)
      await save()
    }
  }

  private add(file: number, piece: PieceOf<T>): void {
    this.piecesByFile.set(file, [...(this.piecesByFile.get(file) ?? []), piece])
    piece.rows.forEach((row, index) => this.byKey.set(rowKey(file, row), piece.results[index]!))
  }

  private cacheKey(contentKey: string): string {
    return `scan ${CODE_VERSION} ${JSON.stringify(this.task)} ${contentKey}`
  }
}

function bytesOf({ rows, results, extra }: Piece<unknown, unknown>): number {
  const parts = Object.values(extra ?? {}) as Uint8Array[]
  return parts.reduce((sum, { length }) => sum + length, 8 * rows.length + JSON.stringify(results).length)
}
