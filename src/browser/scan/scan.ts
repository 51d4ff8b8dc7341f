import { create, type StoreApi, type UseBoundStore } from 'zustand'
import { Budget } from '../../lib/budget.ts'
import { transfer } from '../../lib/rpc.ts'
import { sentencesOf, troubleOf } from '../../lib/user-error.ts'
import { WorkerClient } from '../../lib/worker-client.ts'
import { rowKey } from '../../table/table.ts'
import type { Job, ScanPlan } from '../../dataset/scan/plan.ts'
import type { PieceOf, Task } from '../../analysis/tasks.ts'
import { currentDataset } from '../dataset/current-dataset.ts'
import { useDataset } from '../dataset/dataset-store.ts'
import { newJob } from '../episode/open-row.ts'
import type { ScanApi } from './scan.worker.ts'

export interface ScanFailure {
  /** The episode's id, or the file's path where a run of rows failed together. */
  name: string
  key?: number
  count: number
  reason: string
}

export interface ScanState {
  phase: 'idle' | 'running' | 'paused' | 'cancelled' | 'done'
  episodes: number
  done: number
  /** Of the work, by size. */
  share: number
  secondsLeft?: number
  failures: ScanFailure[]
}

/** Each may hold a whole episode of 100 MB, and its text several times over. */
const MOST_WORKERS = 2
/** Jobs run side by side only while they hold no more than this together. */
const HELD_BYTES = 210_000_000
/** WebAssembly memory never shrinks, so a worker that held this much is replaced. */
const SPENT_WORKER_BYTES = 32_000_000
const CANCELLED = Symbol('cancelled')
const IDLE: ScanState = { phase: 'idle', episodes: 0, done: 0, share: 0, failures: [] }

/** Streams episodes through a pool of workers, one plan at a time. */
export class Scan {
  readonly useState: UseBoundStore<StoreApi<ScanState>> = create<ScanState>(() => IDLE)
  private cancellation = new AbortController()
  private pause: { over: Promise<void>; end(): void; since: number } | undefined
  /** Moved on by each pause. */
  private beganAt = 0

  /** `onPiece` may hold the scan back by not resolving. With `inOrder`, pieces come in the dataset's order. */
  async run<T extends Task>(
    plan: ScanPlan,
    task: T,
    onPiece: (file: number, piece: PieceOf<T>) => unknown,
    inOrder = false,
  ): Promise<ScanState> {
    this.cancel()
    const cancellation = (this.cancellation = new AbortController())
    const { signal } = cancellation
    const [dataset, { files }] = [currentDataset()!, useDataset.getState()]
    const queue = [...plan.jobs]
    this.beganAt = performance.now()
    let state: ScanState = { ...IDLE, phase: 'running', episodes: plan.episodes }
    this.useState.setState(state, true)
    const advance = (job: Job, count: number, failures: ScanFailure[]): void => {
      const share = state.share + (job.decodedBytes * count) / job.rows.length / (plan.decodedBytes || 1)
      const seconds = (performance.now() - this.beganAt) / 1000
      state = {
        ...this.useState.getState(),
        done: state.done + count,
        share,
        secondsLeft: seconds > 1 ? Math.max(0, (seconds * (1 - share)) / share) : undefined,
        failures: failures.length > 0 ? [...state.failures, ...failures] : state.failures,
      }
      if (!signal.aborted) this.useState.setState(state)
    }

    const budget = new Budget(HELD_BYTES)
    const work = async (): Promise<void> => {
      let worker: WorkerClient<ScanApi> | undefined
      const endWorker = (): undefined => void worker?.end()
      signal.addEventListener('abort', endWorker)
      for (let job = queue.shift(); job && !signal.aborted; job = queue.shift()) {
        const giveBack = await budget.take(job.heldBytes)
        if (signal.aborted) return giveBack()
        const own = (worker ??= new WorkerClient<ScanApi>(
          new Worker(new URL('./scan.worker.ts', import.meta.url), { type: 'module' }),
          'scans episodes',
        ))
        const [{ file, rows }, ticket, { port1, port2 }] = [job, newJob(), new MessageChannel()]
        let left = rows.length
        try {
          await dataset.worker.call((api) => api.serveRows(ticket, file, rows, transfer(port1, [port1])))
          await own.call((api) => api.begin(files[file]!.path, job, task, transfer(port2, [port2])))
          while (left > 0) {
            await this.pause?.over
            const piece = (await own.call((api) => api.next())) as PieceOf<T>
            await Promise.resolve(onPiece(file, piece)).catch((error: unknown) => cancellation.abort(error))
            const count = piece.rows.length + piece.failures.length
            left -= count
            advance(
              job,
              count,
              piece.failures.map(({ row, id, reason }) => ({ name: id, key: rowKey(file, row), count: 1, reason })),
            )
          }
        } catch (error) {
          worker = endWorker()
          if (!signal.aborted)
            advance(job, left, [{ name: files[file]!.path, count: left, reason: sentencesOf(troubleOf(error)) }])
        } finally {
          dataset.worker.call((api) => api.endJob(ticket)).catch(() => {})
          if (job.heldBytes > SPENT_WORKER_BYTES) worker = endWorker()
          giveBack()
        }
      }
      endWorker()
    }
    await Promise.all(Array.from({ length: inOrder ? 1 : Math.min(MOST_WORKERS, navigator.hardwareConcurrency) }, work))

    state = { ...state, phase: signal.aborted ? 'cancelled' : 'done' }
    if (this.cancellation.signal === signal) this.useState.setState(state)
    // What `onPiece` threw.
    if (signal.aborted && signal.reason !== CANCELLED) throw signal.reason
    return state
  }

  togglePause(): void {
    if (this.pause) {
      this.beganAt += performance.now() - this.pause.since
      this.pause = void this.pause.end()
    } else {
      const pause = { over: Promise.resolve(), end: () => {}, since: performance.now() }
      this.pause = Object.assign(pause, { over: new Promise<void>((resolve) => (pause.end = resolve)) })
    }
    this.useState.setState({ phase: this.pause ? 'paused' : 'running' })
  }

  cancel(): void {
    this.cancellation.abort(CANCELLED)
    this.pause = void this.pause?.end()
  }

  reset(): void {
    this.cancel()
    this.cancellation = new AbortController()
    this.useState.setState(IDLE, true)
  }
}

export function isUnderWay({ phase }: ScanState): boolean {
  return phase === 'running' || phase === 'paused'
}
