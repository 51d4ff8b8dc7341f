import { UserError } from '../../lib/user-error.ts'
import { WorkerClient } from '../../lib/worker-client.ts'
import type { Episode } from '../../episode/episode.ts'
import { MOST_MATCHES, patternOf, scan, type FindQuery, type Matches } from '../../episode/find.ts'
import { searchablesOf, type Searchable } from '../../episode/shown-texts.ts'
import type { RegexApi } from './regex.worker.ts'

const BATCH_CHARACTERS = 1_000_000

/** Finds text in one episode. A regex can run for ever, so it gets a worker of its own that can be ended. */
export class Finder {
  private readonly entries: Searchable[]
  private readonly texts: string[]
  private handedOver: Promise<void> | undefined
  private searches = 0
  private isScanning = false
  private regexWorker: WorkerClient<RegexApi> | undefined

  constructor(episode: Episode) {
    this.entries = searchablesOf(episode)
    this.texts = this.entries.map(({ text }) => text)
  }

  async find(query: FindQuery): Promise<Matches> {
    this.cancel()
    const pattern = patternOf(query)
    const wanted = Uint8Array.from(this.entries, ({ field }) => Number(field === (query.field ?? field)))
    const found = query.isRegex ? await this.scanInWorker(wanted, pattern) : scan(this.texts, wanted, pattern)
    const count = Math.min(found.length / 3, MOST_MATCHES)
    const column = (valueOf: (at: number) => number): Int32Array =>
      new Int32Array(count).map((_, match) => valueOf(match * 3))
    return {
      count,
      isCapped: found.length / 3 > count,
      turn: column((at) => this.entries[found[at]!]!.turn),
      part: column((at) => this.entries[found[at]!]!.part),
      start: column((at) => found[at + 1]!),
      end: column((at) => found[at + 2]!),
    }
  }

  cancel(): void {
    this.searches++
    if (this.isScanning) this.close()
  }

  close(): void {
    this.regexWorker?.end(cancelled())
    this.isScanning = false
    this.regexWorker = undefined
  }

  startRegexWorker(): void {
    if (this.regexWorker) return
    const worker = new WorkerClient<RegexApi>(
      new Worker(new URL('./regex.worker.ts', import.meta.url), { type: 'module' }),
      'runs regexes',
    )
    this.regexWorker = worker
    this.handedOver = this.handOver(worker)
    // The search that waits for it reports a failure.
    this.handedOver.catch(() => {})
  }

  /** In batches, or the copies in transit would double the memory. */
  private async handOver(worker: WorkerClient<RegexApi>): Promise<void> {
    let batch: string[] = []
    let size = 0
    for (const [index, text] of this.texts.entries()) {
      batch.push(text)
      size += text.length
      if (size < BATCH_CHARACTERS && index < this.texts.length - 1) continue
      await worker.call((api) => api.hold(batch))
      ;[batch, size] = [[], 0]
    }
  }

  private async scanInWorker(wanted: Uint8Array, pattern: RegExp): Promise<Int32Array> {
    this.startRegexWorker()
    const [worker, search] = [this.regexWorker!, this.searches]
    await this.handedOver
    if (search !== this.searches) throw cancelled()
    this.isScanning = true
    return worker
      .call((api) => api.scan(wanted, pattern))
      .finally(() => (this.isScanning &&= worker !== this.regexWorker))
  }
}

function cancelled(): UserError {
  return new UserError('The search was cancelled.', 'Change it to search again.')
}
