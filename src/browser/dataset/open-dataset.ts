import { transfer } from '../../lib/rpc.ts'
import { troubleOf } from '../../lib/user-error.ts'
import { WorkerClient } from '../../lib/worker-client.ts'
import { rowKey, splitKey, type RoleChoices } from '../../table/table.ts'
import { holdsNoData } from '../../io/listing.ts'
import { engine } from '../engine/instance.ts'
import { useDataset, type DatasetState, type FileState } from './dataset-store.ts'
import type { DatasetApi, DatasetEvent, DatasetRequest, DatasetSummary } from './dataset.worker.ts'
import { TableLoader } from '../../db/table-loader.ts'
import { planTables, previewOf, type Shard, type TablePlan } from '../../dataset/tables.ts'
import { derivedOverlay, type Derived, type Overlay } from '../../db/overlays.ts'

/** Each load makes every view query again, so shards that arrive close together go in together. */
const LOAD_PAUSE_MS = 600
const DERIVED = 'derived'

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
  /** The main table's added columns, by what they come from. */
  private readonly overlays = new Map<string, Overlay>()
  private derived: Derived = {}
  private overlayRevision = 0
  private summary: DatasetSummary | undefined
  private isReading = true
  private isClosed = false
  private isLoading = false
  private hasOverlays = false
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
    // Roles change no stored row, so DuckDB's tables stand.
    if (useDataset.getState().phase === 'settled' && this.loadedCount > 0) {
      this.derive().then(
        () => this.publishOverlays(),
        (error: unknown) => this.fail(error),
      )
    } else if (this.loadedCount > 0) this.publish(this.loadedCount, ++revisions)
  }

  /** Adds columns to the main table, or replaces those that `source` added before. */
  async setOverlay(source: string, overlay: Overlay): Promise<void> {
    if (this.isClosed) return
    this.overlays.set(source, overlay)
    // While shards arrive, the table may yet be made anew. It gets its overlays when they are all in.
    if (this.isLoading || this.isReading) return
    await loader.overlay(this.plan(this.loadedCount)[0]!.name, overlay)
    this.publishOverlays()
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
    do {
      while (this.loadedCount < this.shards.length && !this.isClosed) {
        const count = this.shards.length
        await loader.load(this.plan(count))
        this.hasOverlays = false
        this.loadedCount = count
        this.publish(count, ++revisions)
        if (this.isReading) await new Promise<void>((resolve) => setTimeout((this.endPause = resolve), LOAD_PAUSE_MS))
      }
      // Only now is every group whole.
      if (!this.isReading && this.loadedCount > 0) await this.applyOverlays()
    } while (this.loadedCount < this.shards.length && !this.isClosed)
    this.isLoading = false
    if (this.isReading) return
    if (this.loadedCount > 0) this.publishOverlays()
    const files = this.fileStates(this.loadedCount)
    const isEmpty = this.shards.length === 0 && files.every((file) => file.isRead)
    this.update({ phase: 'settled', files, ...(isEmpty && { failure: holdsNoData(this.summary!.title).trouble }) })
  }

  private async derive(): Promise<void> {
    const main = this.plan(this.loadedCount)[0]!
    const { names, ...overlay } = derivedOverlay(main)
    await loader.overlay(main.name, overlay)
    this.overlays.set(DERIVED, overlay)
    this.derived = names
  }

  private async applyOverlays(): Promise<void> {
    // The rows that have just been published come first.
    await engine.rows('SELECT 1', { background: true })
    if (this.isClosed) return
    await this.derive()
    for (const [source, overlay] of this.overlays) {
      if (source !== DERIVED && !this.isClosed) await loader.overlay(this.plan(this.loadedCount)[0]!.name, overlay)
    }
    this.hasOverlays = true
  }

  private publishOverlays(): void {
    this.publish(this.loadedCount, (this.overlayRevision = ++revisions))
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
      tables: this.plan(shardCount).map((plan, position) => {
        const { shards, ...table } = plan
        const isOverlaid = position === 0 && this.hasOverlays
        const added = isOverlaid ? [...this.overlays.values()].flatMap(({ columns }) => columns) : []
        return {
          ...table,
          columns: [...table.columns, ...added],
          shards: shards.map(({ file, size, slim: { isParquet, tag, batches, contentKey } }) => ({
            file,
            size,
            isParquet,
            tag,
            batches,
            contentKey,
          })),
          derived: isOverlaid ? this.derived : {},
          serial: useDataset.getState().serial,
          revision,
          overlayRevision: this.overlayRevision,
          preview: previewOf(plan),
        }
      }),
      files: this.fileStates(shardCount),
    })
  }
}
