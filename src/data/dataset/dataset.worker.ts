import { expose, transfer } from '../../lib/rpc.ts'
import { UserError } from '../../lib/user-error.ts'
import { isSwitchedOff, subsetsOf, type Subset } from '../../model/subset.ts'
import type { Place } from '../../model/table.ts'
import type { Bytes } from '../../sources/byte-source.ts'
import type { HubAccess } from '../../sources/hub/endpoints.ts'
import type { Listing } from '../../sources/listing.ts'
import { listLocal } from '../../sources/list-local.ts'
import { listRemote } from '../../sources/list-remote.ts'
import type { LocalSet } from '../../sources/local-files.ts'
import { DatasetReader, type FileOutcome, type RowAddress } from './dataset-reader.ts'
import { SlimCache } from './slim-cache.ts'
import type { FileInfo } from './tables.ts'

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
export type BytesApi = Pick<Bytes, 'read'>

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

const api = {
  async open(request: DatasetRequest, events: MessagePort): Promise<DatasetSummary> {
    emit = (event) => events.postMessage(event)
    const context = { signal: new AbortController().signal, background: false, onBytes }
    const listing =
      'local' in request ? await listLocal(request.local) : await listRemote(request.sources, { ...request, context })
    const files = listing.files.filter((file) => !isSwitchedOff(file, request.off))
    if (files.length === 0) {
      throw new UserError(
        `This link switches off every split of ${listing.title}.`,
        'Open the dataset again, without "off" in the link.',
      )
    }
    reader = new DatasetReader(files, new SlimCache(), { onBytes, onFile: (file, outcome) => emit({ file, outcome }) })
    api.index()
    return { ...listing, subsets: subsetsOf(listing.files), files: files.map(({ source: _source, ...info }) => info) }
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

  /** Serves a file's bytes on a port until the job ends, and gives its size. */
  async serve(job: number, file: number, port: MessagePort): Promise<number> {
    const signal = signalOf(job)
    const bytes = await reader.bytes(file, signal)
    signal.addEventListener('abort', () => port.close())
    const served: BytesApi = {
      async read(start, end) {
        const copy = (await bytes.read(start, end)).slice()
        return transfer(copy, [copy.buffer])
      },
    }
    expose(served, port)
    return bytes.size
  },

  prefetch: (address: RowAddress): Promise<void> => reader.prefetch(address),

  endJob(job: number): void {
    jobs.get(job)?.abort()
    jobs.delete(job)
  },
}

export type DatasetApi = typeof api

expose(api)
