import { transfer, type Remote } from '../../lib/rpc.ts'
import { UserError } from '../../lib/user-error.ts'
import { WorkerClient } from '../../lib/worker-client.ts'
import type { Outline } from '../../episode/outline.ts'
import { rowKey, type Place } from '../../table/table.ts'
import { isPartial, useDataset } from '../dataset/dataset-store.ts'
import type { OpenDataset } from '../dataset/open-dataset.ts'
import type { EpisodeApi } from './episode.worker.ts'
import type { RowSession } from './row-session.ts'

/** A worker that has read more than this is ended rather than used again: only that gives its memory back. */
const REUSABLE_AFTER_BYTES = 2_000_000

let spare: WorkerClient<EpisodeApi> | undefined
let jobs = 0

/** Names one reader's dealings with the dataset's worker. */
export function newJob(): number {
  return ++jobs
}

export function warmEpisodeWorker(): WorkerClient<EpisodeApi> {
  return (spare ??= new WorkerClient(
    new Worker(new URL('./episode.worker.ts', import.meta.url), { type: 'module' }),
    'reads episodes',
  ))
}

/** The page's handle on one row in its own worker. Closing it stops the download and the parsing. */
export class OpenRow {
  /** Tells this row's queries from those of every other. */
  readonly job = newJob()
  private readonly dataset: OpenDataset
  private readonly worker = warmEpisodeWorker()
  private isSmall = false
  private isClosed = false

  constructor(dataset: OpenDataset) {
    this.dataset = dataset
    spare = undefined
  }

  /** Finds the row by its episode's id, or by its place alone in a table that has no ids. */
  async attach(id: string | undefined, hint: Place | undefined): Promise<{ key: number; place: Place }> {
    const { files } = await this.dataset.listed
    this.throwIfClosed()
    const address = await this.dataset.worker.call((api) => api.locate(this.job, id, hint))
    this.throwIfClosed()
    if (!address) throw notFound(id, hint)
    const { file, row } = address
    const { path } = files[file]!
    const { port1, port2 } = new MessageChannel()
    await this.dataset.worker.call((api) => api.serve(this.job, address, transfer(port1, [port1])))
    this.throwIfClosed()
    await this.worker.call((api) => api.open(path, row, transfer(port2, [port2])))
    return { key: rowKey(file, row), place: { path, row } }
  }

  async outline(id: string): Promise<Outline> {
    const outline = await this.ask((session) => session.outline(id))
    this.isSmall =
      (await this.worker.call((api) => api.bytesRead())) < REUSABLE_AFTER_BYTES && outline.turns.count < 2000
    if (!this.isSmall) warmEpisodeWorker()
    return outline
  }

  async ask<T>(use: (session: Remote<RowSession>) => Promise<T>): Promise<T> {
    this.throwIfClosed()
    return this.worker.call((api) => use(api.session as unknown as Remote<RowSession>))
  }

  close(): void {
    this.isClosed = true
    this.dataset.worker.call((api) => api.endJob(this.job)).catch(() => {})
    if (this.isSmall && this.worker.isIdle && !spare) spare = this.worker
    else this.worker.end()
  }

  private throwIfClosed(): void {
    if (this.isClosed) throw new DOMException('The row was closed.', 'AbortError')
  }
}

function notFound(id: string | undefined, hint: Place | undefined): UserError {
  const dataset = useDataset.getState()
  if (id === undefined)
    return new UserError(`${dataset.title} has no file ${hint?.path}.`, 'Pick a row from the table.')
  const mayBeUnread = dataset.files.some((file) => file.trouble) || (dataset.phase === 'settled' && isPartial(dataset))
  return new UserError(
    `No episode has the id "${id}" in ${mayBeUnread ? 'the files that could be read of ' : ''}${dataset.title}.`,
    mayBeUnread
      ? 'It may be in a file that was not read: retry those, or pick an episode from the table.'
      : 'Check that the link is whole and that its split is switched on, or pick an episode from the table.',
  )
}
