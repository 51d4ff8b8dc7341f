import { LRUCache } from 'lru-cache'
import PQueue from 'p-queue'
import { episodeId } from '../../formats/adapter.ts'
import { recognise } from '../../formats/registry.ts'
import { baseName } from '../../lib/paths.ts'
import { troubleOf, UserError, type Trouble } from '../../lib/user-error.ts'
import type { Records } from '../../table/records.ts'
import type { Place, RowTable } from '../../table/table.ts'
import { isSideFile, openUnit, reopenRecords } from '../../dataset/open-unit.ts'
import { slimDown, type IndexedSlim, type RowIndex, type Slim } from '../../dataset/slim.ts'
import { withoutClaimed } from '../../dataset/claims.ts'
import { storedRecords, type StoredRecord } from '../../dataset/stored-records.ts'
import type { Unit, Units } from '../../dataset/units.ts'
import type { Bytes, DirectFile } from '../../io/byte-source.ts'
import { endsAsParquet } from '../../containers/parquet/footer.ts'
import { openParquet } from '../../containers/parquet/parquet-table.ts'
import type { FileAccess } from '../../io/file-access.ts'
import type { Cache } from '../cache.ts'
import { bytesOfSlim, type CachedSlim } from './cached-slim.ts'

/** Enough to keep six HTTP/1.1 connections busy, few enough that the first shards finish early. */
const FILES_AT_ONCE = 8
/** Up to this many files, adapters may read heavy columns to summarise them. */
const MOST_SKIMMED_FILES = 8
const SAVED_AT_ONCE = 32
const PREFETCH_BYTES = 1_000_000
/** A built worker's address holds a hash of its code. The dev server's doesn't, so it adds when it started. */
const CODE_VERSION = `${import.meta.url.split('/').at(-1)} ${import.meta.env?.DEV_STARTED_AT ?? ''}`

/** A side file has no slim copy. */
export type FileOutcome = { slim?: Slim; size?: number } | { trouble: Trouble }

export interface RowAddress {
  file: number
  row: number
}

interface Indexed extends RowIndex {
  claims: string[]
  /** Another file may yet turn out to have taken this one in. */
  mayBeClaimed: boolean
}

const NO_ROWS: Indexed = { ids: [], claims: [], mayBeClaimed: false }

/** Reads a dataset's files: all of them for the table, and any one's row for an episode. */
export class DatasetReader {
  private readonly units: Unit[]
  private readonly folder: Units['folder']
  private readonly access: FileAccess
  private readonly cache: Pick<Cache<CachedSlim>, 'get' | 'put'>
  private readonly onFile: (file: number, outcome: FileOutcome) => void
  private readonly indexing = new PQueue({ concurrency: FILES_AT_ONCE })
  private readonly indexed = new Map<number, Indexed>()
  private readonly underWay = new Map<number, Promise<void>>()
  private readonly waiting = new Set<number>()
  /** Records that took a reading of their whole file. */
  private readonly reopened = new LRUCache<number, Records>({ max: 2 })
  private unsaved = new Map<string, CachedSlim>()
  private cancellation = new AbortController()

  constructor(
    { units, folder }: Units,
    access: FileAccess,
    cache: DatasetReader['cache'],
    onFile: DatasetReader['onFile'],
  ) {
    this.units = units
    this.folder = folder
    this.access = access
    this.cache = cache
    this.onFile = onFile
  }

  /** Indexes every file that hasn't been, so it also retries and resumes. */
  async index(): Promise<void> {
    const { signal } = this.cancellation
    for (const file of this.units.keys()) {
      if (this.indexed.has(file) || this.underWay.has(file)) continue
      this.waiting.add(file)
      const done = this.indexing.add(() => this.indexFile(file, signal), { id: String(file) })
      this.underWay.set(
        file,
        done.finally(() => this.underWay.delete(file)),
      )
    }
    await Promise.all(this.underWay.values())
    // A reload straight after must find the copies.
    await this.save()
  }

  cancel(): void {
    this.cancellation.abort()
    this.cancellation = new AbortController()
  }

  /** Finds an episode as soon as its own file allows. A hint that turns out wrong is ignored. */
  async locate(id: string, hint: Place | undefined, signal: AbortSignal): Promise<RowAddress | undefined> {
    if (hint) {
      for (const file of this.filesAt(hint.path)) {
        const found = await this.idAt(file, hint.row, signal).catch(() => undefined)
        if (found === id) return { file, row: hint.row }
      }
    }
    const rowIn = (file: number): RowAddress => ({ file, row: this.indexed.get(file)?.ids.indexOf(id) ?? -1 })
    const sureIn = async (file: number): Promise<RowAddress> => {
      await this.underWay.get(file)
      return rowIn(file).row >= 0 && !this.indexed.get(file)!.mayBeClaimed ? rowIn(file) : Promise.reject()
    }
    const sure = await Promise.any([...this.units.keys()].map(sureIn)).catch(() => undefined)
    signal.throwIfAborted()
    if (sure) return sure
    const files = this.units.map(({ path }, file) => ({ path, file }))
    return withoutClaimed(files, ({ file }) => this.indexed.get(file)?.claims ?? [])
      .map(({ file }) => rowIn(file))
      .find(({ row }) => row >= 0)
  }

  /** Fetches an episode's bytes ahead of a click, if they are few and far away. */
  async prefetch({ file, row }: RowAddress): Promise<void> {
    if (this.units[file]!.source.cacheKey === undefined || this.indexed.get(file)?.records) return
    const table = await this.parquet(file, this.cancellation.signal, true)
    const reader = table && (await recognise(table))
    if (reader) await table.prefetchRow(row, reader.loadedFields, PREFETCH_BYTES)
  }

  /** The same local files have longer paths when dropped as a folder than when picked one by one. */
  filesAt(path: string): number[] {
    const exact = this.units.findIndex((unit) => unit.path === path)
    const bare = (full: string): string => baseName(full).replace(/ \(\d+\)$/, '')
    const alike = [...this.units.keys()].filter((file) => file !== exact && bare(this.units[file]!.path) === bare(path))
    return exact >= 0 ? [exact, ...alike.filter((file) => !this.units[file]!.gathered)] : alike
  }

  bytes(file: number, signal: AbortSignal, background = false): Promise<Bytes> {
    return this.access.open(this.units[file]!, signal, background ? -file : undefined)
  }

  direct(file: number): Promise<DirectFile> {
    return this.units[file]!.source.direct(this.access.context())
  }

  /** Undefined for Parquet, whose pages the episode's worker reads itself. `rows` must rise. */
  async records(file: number, rows: number[], signal: AbortSignal): Promise<AsyncIterator<StoredRecord> | undefined> {
    if (!this.indexed.has(file) && (await this.isParquet(file, signal))) return undefined
    const unit = this.units[file]!
    const index = (await this.whenIndexed(file)).records
    if (!index) return undefined
    if (2 * rows.at(-1)! >= index.locators.length) {
      throw new UserError(`${unit.path} has no row ${rows.at(-1)! + 1}.`, 'Pick a row from the table.')
    }
    // What is kept for the next row must outlive this one's signal.
    const open = (): Promise<Bytes> => this.bytes(file, index.isUnpacked ? new AbortController().signal : signal)
    const records = this.reopened.get(file) ?? (await reopenRecords(unit, open, this.folder, index.isUnpacked))
    if (!records.readStored) this.reopened.set(file, records)
    return storedRecords(records, index, rows)
  }

  idsAt(file: number, rows: number[]): string[] {
    return rows.map((row) => this.indexed.get(file)!.ids[row]!)
  }

  /** For a scan, whose reads are too large to cache and give way to a click's. Each is the caller's to keep. */
  async bulkBytes(file: number, signal: AbortSignal): Promise<Bytes> {
    const [{ source }, context] = [this.units[file]!, this.access.context(signal, true)]
    return { size: (await source.open(context)).size, read: (start, end) => source.read(start, end, context) }
  }

  private async isParquet(file: number, signal: AbortSignal): Promise<boolean> {
    return !this.units[file]!.gathered && endsAsParquet(await this.bytes(file, signal))
  }

  private async parquet(file: number, signal: AbortSignal, background = false): Promise<RowTable | undefined> {
    if (!(await this.isParquet(file, signal))) return undefined
    return openParquet(this.units[file]!.path, await this.bytes(file, signal, background))
  }

  /** A file that someone is waiting for goes to the front. */
  private async whenIndexed(file: number): Promise<Indexed> {
    if (this.waiting.has(file)) this.indexing.setPriority(String(file), 1)
    await this.underWay.get(file)
    const indexed = this.indexed.get(file)
    if (!indexed) throw new UserError(`${this.units[file]!.path} has not been read.`, 'Retry or resume the dataset.')
    return indexed
  }

  private async indexFile(file: number, signal: AbortSignal): Promise<void> {
    this.waiting.delete(file)
    if (signal.aborted) return
    try {
      const read = await this.slimOf(file, signal)
      if (!read) return this.skip(file)
      const { ids, records, ...slim } = read.slim
      const mayBeClaimed = !read.isSelfContained && !this.units[file]!.gathered
      this.indexed.set(file, { ids: slim.format === undefined ? [] : ids, records, claims: slim.claims, mayBeClaimed })
      this.onFile(file, { slim, size: read.size })
    } catch (error) {
      if (signal.aborted) return
      if (this.units[file]!.isStray) this.skip(file)
      else this.onFile(file, { trouble: troubleOf(error) })
    }
  }

  private skip(file: number): void {
    this.indexed.set(file, NO_ROWS)
    this.onFile(file, {})
  }

  private save(): Promise<void> {
    const copies = this.unsaved
    this.unsaved = new Map()
    return this.cache.put(copies)
  }

  /** Undefined for a side file. */
  private async slimOf(
    file: number,
    signal: AbortSignal,
  ): Promise<{ slim: IndexedSlim; size?: number; isSelfContained: boolean } | undefined> {
    const unit = this.units[file]!
    const { source } = unit
    const cacheKey = unit.gathered ? undefined : source.cacheKey
    // The first file's rows are the first on screen.
    const background = file > 0
    const context = this.access.context(signal, background)
    const cached = cacheKey === undefined ? undefined : await this.cache.get(cacheKey)
    if (cached?.recipe === CODE_VERSION && (await source.isStill(cached.version, context))) {
      return { slim: cached.slim, size: cached.version.size, isSelfContained: true }
    }
    const opened = await openUnit(unit, () => this.bytes(file, signal, background), this.folder)
    if (this.units.length > 1 && (await isSideFile(unit, opened))) return undefined
    const slim = await slimDown(opened, { skim: this.units.length <= MOST_SKIMMED_FILES })
    const { isSelfContained } = opened
    if (unit.gathered) return { slim, isSelfContained }
    const version = await source.open(context)
    slim.contentKey += ` ${version.size} ${version.validator}`
    if (cacheKey !== undefined && version.validator !== undefined && isSelfContained) {
      this.unsaved.set(cacheKey, { version, recipe: CODE_VERSION, slim, bytes: bytesOfSlim(slim) })
      if (this.unsaved.size >= SAVED_AT_ONCE) void this.save()
    }
    return { slim, size: version.size, isSelfContained }
  }

  private async idAt(file: number, row: number, signal: AbortSignal): Promise<string | undefined> {
    const table = this.indexed.has(file) ? undefined : await this.parquet(file, signal)
    if (!table) return (await this.whenIndexed(file)).ids[row]
    const reader = await recognise(table)
    if (!reader) return undefined
    const column = reader.roles.id
    const record = await table.readRow(row, column === undefined ? [] : [column])
    return episodeId(table, row, column === undefined ? undefined : record[column])
  }
}
