import { expose, transfer } from '../../lib/rpc.ts'
import { UserError } from '../../lib/user-error.ts'
import { isSwitchedOff, subsetsOf, type Subset } from '../../table/subset.ts'
import type { Place } from '../../table/table.ts'
import type { Bytes, DirectFile } from '../../io/byte-source.ts'
import type { HubAccess } from '../../io/hub/endpoints.ts'
import { holdsNoData, type Listing } from '../../io/listing.ts'
import { listLocal } from '../../io/list-local.ts'
import { listRemote } from '../../io/list-remote.ts'
import type { LocalSet } from '../../io/local-files.ts'
import { planUnits } from '../../dataset/units.ts'
import { DatasetReader, type FileOutcome, type RowAddress } from './dataset-reader.ts'
import { FileAccess } from '../../io/file-access.ts'
import { Cache } from '../cache.ts'
import type { FileInfo } from '../../dataset/tables.ts'
import type { StoredRecord } from '../../dataset/stored-records.ts'
import type { JobSource } from '../../dataset/scan/job.ts'

// One of these workers serves one dataset, and makes all its requests.

export type DatasetRequest = { off: string[] } & (
  { local: LocalSet } | { sources: string[]; base: string; hub: HubAccess }
)

export interface DatasetSummary extends Omit<Listing, 'files'> {
  /** Without those that are switched off. */
  files: FileInfo[]
  subsets: Subset[]
}

export type DatasetEvent = { file: number; outcome: FileOutcome } | { bytesRead: number } | { settled: true }

/** What an episode's worker gets over its port. */
export interface RowApi extends Pick<Bytes, 'read'> {
  /** A Parquet file's size, or else the row itself. */
  open(): Promise<{ size: number } | StoredRecord>
}

const PROGRESS_INTERVAL_MS = 250

let reader: DatasetReader
let emit: (event: DatasetEvent) => void
let bytesRead = 0
let progressTimer: ReturnType<typeof setTimeout> | undefined
const jobs = new Map<number, AbortController>()

function onBytes(count: number): void {
  bytesRead += count
  progressTimer ??= setTimeout(() => {
    progressTimer = undefined
    emit({ bytesRead })
  }, PROGRESS_INTERVAL_MS)
}

function signalOf(job: number): AbortSignal {
  if (!jobs.has(job)) jobs.set(job, new AbortController())
  return jobs.get(job)!.signal
}

async function nextOf(records: AsyncIterator<StoredRecord>): Promise<StoredRecord> {
  const record = (await records.next()).value as StoredRecord
  return transfer(record, record.content instanceof Uint8Array ? [record.content.buffer] : [])
}

const api = {
  async open(request: DatasetRequest, events: MessagePort): Promise<DatasetSummary> {
    emit = (event) => events.postMessage(event)
    const access = new FileAccess(onBytes)
    const context = access.context()
    const listing =
      'local' in request ? await listLocal(request.local) : await listRemote(request.sources, { ...request, context })
    const files = listing.files.filter((file) => !isSwitchedOff(file, request.off))
    if (files.length === 0) {
      throw new UserError(
        `This link switches off every split of ${listing.title}.`,
        'Open the dataset again, without "off" in the link.',
      )
    }
    const planned = await planUnits(files, (file) => access.open(file))
    if (planned.units.length === 0) throw holdsNoData(listing.title)
    reader = new DatasetReader(planned, access, new Cache(), (file, outcome) => emit({ file, outcome }))
    api.index()
    return {
      ...listing,
      subsets: subsetsOf(listing.files),
      files: planned.units.map(({ path, home, config, split, size, gathered }) => ({
        path,
        home: home ?? `local:${listing.fingerprint}`,
        config,
        split,
        size: gathered ? undefined : size,
      })),
    }
  },

  index(): void {
    void reader.index().then(() => emit({ settled: true }))
  },

  cancel: (): void => reader.cancel(),

  async locate(job: number, id: string | undefined, hint: Place | undefined): Promise<RowAddress | undefined> {
    if (id !== undefined) return reader.locate(id, hint, signalOf(job))
    const [file] = hint ? reader.filesAt(hint.path) : []
    return hint && file !== undefined ? { file, row: hint.row } : undefined
  },

  /** Serves one row on a port until the job ends. */
  serve(job: number, address: RowAddress, port: MessagePort): void {
    const signal = signalOf(job)
    let bytes: Bytes
    signal.addEventListener('abort', () => port.close())
    const served: RowApi = {
      async open() {
        const records = await reader.records(address.file, [address.row], signal)
        if (records) return nextOf(records)
        bytes = await reader.bytes(address.file, signal)
        return { size: bytes.size }
      },
      async read(start, end) {
        const copy = (await bytes.read(start, end)).slice()
        return transfer(copy, [copy.buffer])
      },
    }
    expose(served, port)
  },

  /** Serves these rows to a scan's worker until the job ends. */
  serveRows(job: number, file: number, rows: number[], port: MessagePort): void {
    const signal = signalOf(job)
    let [bytes, records]: [Bytes?, AsyncIterator<StoredRecord>?] = []
    signal.addEventListener('abort', () => port.close())
    const served: JobSource = {
      async open() {
        records = await reader.records(file, rows, signal)
        bytes = records ? undefined : await reader.bulkBytes(file, signal)
        return { ids: reader.idsAt(file, rows), size: bytes?.size }
      },
      async read(start, end) {
        const read = await bytes!.read(start, end)
        return transfer(read, [read.buffer])
      },
      nextRecord: () => nextOf(records!),
    }
    expose(served, port)
  },

  directFiles: (files: number[]): Promise<DirectFile[]> => Promise.all(files.map((file) => reader.direct(file))),

  prefetch: (address: RowAddress): Promise<void> => reader.prefetch(address),

  endJob(job: number): void {
    jobs.get(job)?.abort()
    jobs.delete(job)
  },
}

export type DatasetApi = typeof api

expose(api)
