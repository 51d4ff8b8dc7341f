import PQueue from 'p-queue'
import { episodeId } from '../../formats/adapter.ts'
import { recognise } from '../../formats/registry.ts'
import { troubleOf, type Trouble } from '../../lib/user-error.ts'
import type { Place, RowTable } from '../../model/table.ts'
import type { Bytes, DataFile, ReadContext } from '../../sources/byte-source.ts'
import { openParquet } from '../../sources/parquet/parquet-table.ts'
import { RangeCache } from '../../sources/range-cache.ts'
import type { CachedSlim, SlimCache } from './slim-cache.ts'
import { slimDown, type Slim, type SlimWithIds } from './slim.ts'

/** Enough to keep six HTTP/1.1 connections busy, few enough that the first shards finish early. */
const FILES_AT_ONCE = 8
const REQUESTS_AT_ONCE = 24
/** Up to this many files, adapters may read heavy columns to summarise them. */
const MOST_SKIMMED_FILES = 8
const SAVED_AT_ONCE = 32
const PREFETCH_BYTES = 1_000_000
/** A built worker's address holds a hash of its code. The dev server's doesn't, so it adds when it started. */
const CODE_VERSION = `${import.meta.url.split('/').at(-1)} ${import.meta.env?.DEV_STARTED_AT ?? ''}`

export type FileOutcome = { slim: Slim; size: number } | { trouble: Trouble }

export interface RowAddress {
  file: number
  row: number
}

export interface ReaderEvents {
  onFile(file: number, outcome: FileOutcome): void
  onBytes(count: number): void
}

/** Reads a dataset's files: all of them for the table, and any one's bytes for an episode. */
export class DatasetReader {
  private readonly files: DataFile[]
  private readonly cache: Pick<SlimCache, 'get' | 'put'>
  private readonly events: ReaderEvents
  private readonly ranges = new RangeCache()
  private readonly requests = new PQueue({ concurrency: REQUESTS_AT_ONCE })
  private readonly indexing = new PQueue({ concurrency: FILES_AT_ONCE })
  private readonly ids = new Map<number, string[]>()
  private readonly underWay = new Map<number, Promise<void>>()
  private unsaved = new Map<string, CachedSlim>()
  private cancellation = new AbortController()

  constructor(files: DataFile[], cache: Pick<SlimCache, 'get' | 'put'>, events: ReaderEvents) {
    this.cache = cache
    this.files = files
    this.events = events
  }

  /** Indexes every file that hasn't been, so it also retries and resumes. */
  async index(): Promise<void> {
    const { signal } = this.cancellation
    for (const file of this.files.keys()) {
      if (this.ids.has(file) || this.underWay.has(file)) continue
      const done = this.indexing.add(() => this.indexFile(file, signal))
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
    for (const searched = new Set<number>(); ; await Promise.race(this.underWay.values())) {
      signal.throwIfAborted()
      for (const file of [...this.ids.keys()].filter((known) => !searched.has(known)).toSorted((a, b) => a - b)) {
        searched.add(file)
        const row = this.ids.get(file)!.indexOf(id)
        if (row >= 0) return { file, row }
      }
      if (this.underWay.size === 0) return undefined
    }
  }

  /** Fetches an episode's bytes ahead of a click, if they are few and far away. */
  async prefetch({ file, row }: RowAddress): Promise<void> {
    if (this.files[file]!.source.cacheKey === undefined) return
    const table = await this.table(file, this.cancellation.signal, true)
    const reader = await recognise(table)
    if (reader) await table.prefetchRow(row, reader.loadedFields, PREFETCH_BYTES)
  }

  /** The same local files have longer paths when dropped as a folder than when picked one by one. */
  filesAt(path: string): number[] {
    const exact = this.files.findIndex((file) => file.path === path)
    const bare = (full: string): string => full.replace(/^.*\/| \(\d+\)$/g, '')
    const alike = [...this.files.keys()].filter((file) => file !== exact && bare(this.files[file]!.path) === bare(path))
    return exact >= 0 ? [exact, ...alike] : alike
  }

  async bytes(file: number, signal: AbortSignal, background = false): Promise<Bytes> {
    const { source } = this.files[file]!
    const context: ReadContext = { signal, background, onBytes: this.events.onBytes }
    const { size } = await source.open(context)
    const read = (start: number, end: number): Promise<Uint8Array> => this.ranges.read(source, start, end, context)
    return {
      size,
      read: background ? (start, end) => this.requests.add(() => read(start, end), { priority: -file }) : read,
    }
  }

  private async table(file: number, signal: AbortSignal, background = false): Promise<RowTable> {
    return openParquet(this.files[file]!.path, await this.bytes(file, signal, background))
  }

  private async indexFile(file: number, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return
    try {
      const {
        slim: { ids, ...slim },
        size,
      } = await this.slimOf(file, signal)
      this.ids.set(file, slim.format === undefined ? [] : ids)
      this.events.onFile(file, { slim, size })
    } catch (error) {
      if (!signal.aborted) this.events.onFile(file, { trouble: troubleOf(error) })
    }
  }

  private save(): Promise<void> {
    const copies = this.unsaved
    this.unsaved = new Map()
    return this.cache.put(copies)
  }

  private async slimOf(file: number, signal: AbortSignal): Promise<{ slim: SlimWithIds; size: number }> {
    const { source } = this.files[file]!
    const { cacheKey } = source
    // The first file's rows are the first on screen.
    const background = file > 0
    const context: ReadContext = { signal, background, onBytes: this.events.onBytes }
    const options = { skim: this.files.length <= MOST_SKIMMED_FILES }
    const cached = cacheKey === undefined ? undefined : await this.cache.get(cacheKey)
    if (cached?.recipe === CODE_VERSION && (await source.isStill(cached.version, context))) {
      return { slim: cached.slim, size: cached.version.size }
    }
    const slim = await slimDown(await this.table(file, signal, background), options)
    const version = await source.open(context)
    if (cacheKey !== undefined && version.validator !== undefined) {
      this.unsaved.set(cacheKey, { version, recipe: CODE_VERSION, slim })
      if (this.unsaved.size >= SAVED_AT_ONCE) void this.save()
    }
    return { slim, size: version.size }
  }

  private async idAt(file: number, row: number, signal: AbortSignal): Promise<string | undefined> {
    if (this.ids.has(file)) return this.ids.get(file)![row]
    const table = await this.table(file, signal)
    const reader = await recognise(table)
    if (!reader) return undefined
    const column = reader.roles.id
    const record = await table.readRow(row, column === undefined ? [] : [column])
    return episodeId(table, row, column === undefined ? undefined : record[column])
  }
}
