import { transfer } from '../../lib/rpc.ts'
import { troubleOf } from '../../lib/user-error.ts'
import { WorkerClient } from '../../lib/worker-client.ts'
import { rowKey, splitKey, type RoleChoices } from '../../model/table.ts'
import { holdsNoData } from '../../sources/listing.ts'
import { engine } from '../engine-instance.ts'
import { useDataset, type DatasetState, type FileState } from './dataset-store.ts'
import type { DatasetApi, DatasetEvent, DatasetRequest, DatasetSummary } from './dataset.worker.ts'
import { TableLoader } from './table-loader.ts'
import { planTables, previewOf, type Shard, type TablePlan } from '../../reading/tables.ts'

/** Each load makes every view query again, so shards that arrive close together go in together. */
const LOAD_PAUSE_MS = 600

const loader = new TableLoader(engine)
let revisions = 0

/** A dataset being read: its worker, and the bookkeeping that turns arriving shards into tables. */
export class OpenDataset {
  readonly worker = new WorkerClient<DatasetApi>(
    new Worker(new URL('./dataset.worker.ts', import.meta.url), { type: 'module' }),
    'reads the dataset',
  )
  readonly listed: Promise<DatasetSummary>
  private readonly events = new MessageChannel()
  private readonly shards: Shard[] = []
  private readonly sideFiles = new Set<number>()
  private roles: RoleChoices
  private summary: DatasetSummary | undefined
  private isReading = true
  private isClosed = false
  private isLoading = false
  private loadedCount = 0
  private endPause: (() => void) | undefined

  constructor(request: DatasetRequest, roles: RoleChoices) {
    this.roles = roles
    const { port1, port2 } = this.events
    void loader.load([]).catch(() => {})
    port1.addEventListener('message', ({ data }: MessageEvent<DatasetEvent>) => this.receive(data))
    this.listed = this.worker.call((api) => api.open(request, transfer(port2, [port2])))
    this.listed.then(
      (summary) => {
        const { title, synthetic, troubles, subsets, commit } = (this.summary = summary)
        const files = summary.files.map((file) => ({ ...file, isRead: false }))
        this.update({ phase: 'indexing', title, synthetic, troubles, subsets, commit, files })
        port1.start()
      },
      (error: unknown) => this.fail(error),
    )
  }

  close(): void {
    this.isClosed = true
    this.events.port1.close()
    this.worker.end()
  }

  cancel(): void {
    this.worker.call((api) => api.cancel()).catch((error: unknown) => this.fail(error))
  }

  /** Goes on after Cancel, and tries failed files again. */
  resume(): void {
    this.isReading = true
    const files = useDataset.getState().files.map((file) => ({ ...file, trouble: undefined }))
    this.update({ phase: 'indexing', files })
    this.worker.call((api) => api.index()).catch((error: unknown) => this.fail(error))
  }

  chooseRoles(roles: RoleChoices): void {
    this.roles = roles
    // Roles change no row, so DuckDB's tables stand.
    if (this.loadedCount > 0) this.publish(this.loadedCount, ++revisions)
  }

  prefetch(key: number): void {
    // If it fails, the click that needs the row will say why.
    this.worker.call((api) => api.prefetch(splitKey(key))).catch(() => {})
  }

  /** The key of the row that the dataset's address itself points at. Known once every file before it is read. */
  firstRowKey(): number | undefined {
    let row = this.summary?.firstRow
    for (const [position, { file, slim }] of this.shards.toSorted((a, b) => a.file - b.file).entries()) {
      if (row === undefined || file !== position) break
      if (row < slim.rowCount) return rowKey(file, row)
      row -= slim.rowCount
    }
    return undefined
  }

  private update(change: Partial<DatasetState>): void {
    if (!this.isClosed) useDataset.setState(change)
  }

  private fail(error: unknown): void {
    this.update({ phase: 'settled', failure: troubleOf(error) })
  }

  private receive(event: DatasetEvent): void {
    if ('bytesRead' in event) return this.update(event)
    if ('settled' in event) {
      this.isReading = false
      this.endPause?.()
    } else if ('trouble' in event.outcome) {
      const { files } = useDataset.getState()
      this.update({ files: files.with(event.file, { ...files[event.file]!, trouble: event.outcome.trouble }) })
    } else {
      const { slim, size } = event.outcome
      if (slim) this.shards.push({ ...this.summary!.files[event.file]!, slim, size, file: event.file })
      else this.sideFiles.add(event.file)
      const isFirstOfInterest = this.shards.length === 1 || slim?.format !== undefined
      if (
        slim &&
        isFirstOfInterest &&
        this.loadedCount === 0 &&
        !useDataset.getState().tables.some((table) => table.format !== undefined)
      ) {
        this.publish(this.shards.length, undefined)
      }
    }
    this.loadArrivals().catch((error: unknown) => this.fail(error))
  }

  private async loadArrivals(): Promise<void> {
    if (this.isLoading) return
    this.isLoading = true
    // Waits for DuckDB to start, so that all that arrives meanwhile goes in at once.
    await engine.execute([], [])
    while (this.loadedCount < this.shards.length && !this.isClosed) {
      const count = this.shards.length
      await loader.load(this.plan(count))
      this.loadedCount = count
      this.publish(count, ++revisions)
      if (this.isReading) await new Promise<void>((resolve) => setTimeout((this.endPause = resolve), LOAD_PAUSE_MS))
    }
    this.isLoading = false
    if (this.isReading) return
    const files = this.fileStates(this.loadedCount)
    const isEmpty = this.shards.length === 0 && files.every((file) => file.isRead)
    this.update({ phase: 'settled', files, ...(isEmpty && { failure: holdsNoData(this.summary!.title).trouble }) })
  }

  private plan(shardCount: number): TablePlan[] {
    return planTables(this.shards.slice(0, shardCount), this.summary!.roles, this.roles)
  }

  private fileStates(shardCount: number): FileState[] {
    const shards = new Map(this.shards.slice(0, shardCount).map((shard) => [shard.file, shard]))
    return useDataset.getState().files.map((file, index) => {
      const shard = shards.get(index)
      if (file.isRead || !(shard || this.sideFiles.has(index))) return file
      return { ...file, isRead: true, ...(shard && { size: shard.size, faults: shard.slim.faults }) }
    })
  }

  private publish(shardCount: number, revision: number | undefined): void {
    this.update({
      tables: this.plan(shardCount).map((plan) => {
        const { shards: _shards, ...table } = plan
        return { ...table, serial: useDataset.getState().serial, revision, preview: previewOf(plan) }
      }),
      files: this.fileStates(shardCount),
    })
  }
}
