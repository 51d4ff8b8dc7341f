import { messageOf, UserError } from '../../lib/user-error.ts'
import { WorkerClient } from '../../lib/worker-client.ts'
import type { Episode, Part } from '../../model/episode.ts'
import {
  codePart,
  fieldOf,
  MOST_MATCHES,
  patternOf,
  scan,
  type Field,
  type FindQuery,
  type Matches,
} from '../../model/find.ts'
import { PROMPT } from '../../model/outline.ts'
import type { RegexApi } from './regex.worker.ts'
import { shownText } from './shown-text.ts'

interface Entry {
  turn: number
  part: number
  field: Field
  text: string
}

/** Finds text in one episode. A regex can run for ever, so it gets a worker of its own that can be ended. */
export class Finder {
  private readonly entries: Entry[]
  private readonly texts: string[]
  private regexWorker: WorkerClient<RegexApi> | undefined

  constructor({ prompt, turns, submissions }: Episode) {
    const entriesOf = (parts: Part[], turn: number): Entry[] =>
      parts.map((part, index) => ({ turn, part: index, field: fieldOf(part.kind), text: shownText(part).text }))
    this.entries = [
      ...entriesOf(prompt, PROMPT),
      ...turns.flatMap(({ parts }, turn) => entriesOf(parts, turn)),
      ...submissions.map(({ turn, code }, index): Entry => ({
        turn: turn ?? turns.length,
        part: codePart(index),
        field: 'code',
        text: withPlainBreaks(code ?? ''),
      })),
    ].toSorted((a, b) => a.turn - b.turn)
    this.texts = this.entries.map(({ text }) => text)
  }

  async find(query: FindQuery): Promise<Matches> {
    this.cancel()
    const pattern = compile(query)
    const wanted = Uint8Array.from(this.entries, ({ field }) => Number(field === (query.field ?? field)))
    const found = query.isRegex
      ? await this.startRegexWorker().call((api) => api.scan(wanted, pattern))
      : scan(this.texts, wanted, pattern)
    const count = Math.min(found.length / 3, MOST_MATCHES)
    const column = (valueOf: (at: number) => number): Int32Array =>
      Int32Array.from({ length: count }, (_, match) => valueOf(match * 3))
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
    if (!this.regexWorker?.isIdle) this.close()
  }

  close(): void {
    this.regexWorker?.end(new UserError('The search was cancelled.', 'Change it to search again.'))
    this.regexWorker = undefined
  }

  startRegexWorker(): WorkerClient<RegexApi> {
    if (!this.regexWorker) {
      this.regexWorker = new WorkerClient(
        new Worker(new URL('./regex.worker.ts', import.meta.url), { type: 'module' }),
        'runs regexes',
      )
      this.regexWorker.call((api) => api.hold(this.texts)).catch(() => {})
    }
    return this.regexWorker
  }
}

/** The editor counts a line break as one character. */
function withPlainBreaks(code: string): string {
  return code.includes('\r') ? code.replace(/\r\n?/g, '\n') : code
}

function compile(query: FindQuery): RegExp {
  try {
    return patternOf(query)
  } catch (error) {
    throw new UserError(
      `Not a valid regex: ${messageOf(error).split(': ').at(-1)}.`,
      'Fix it, or switch the regex option off.',
    )
  }
}
