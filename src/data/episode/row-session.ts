import { LRUCache } from 'lru-cache'
import { recognise } from '../../formats/registry.ts'
import { toJson } from '../../lib/json.ts'
import { renderTerminal, type StyledText } from '../../lib/terminal.ts'
import { UserError } from '../../lib/user-error.ts'
import type { Episode, Part } from '../../model/episode.ts'
import { foldOf, outlineOf, PROMPT, type Outline, type TextRef, type TurnView } from '../../model/outline.ts'
import { chunkBounds, excerptOf, passageOf, trimmed, type Excerpt, type Passage } from '../../model/passage.ts'
import type { RowTable } from '../../model/table.ts'

export interface FieldView {
  name: string
  /** Absent for a null. */
  passage?: Passage
}

const FIELD_FOLD = { lines: 20, characters: 1600 }

/** One row of one file, held away from the page: as an episode, and as its raw fields. */
export class RowSession {
  private readonly table: RowTable
  private readonly row: number
  private episode: Episode | undefined
  private fieldTexts: Promise<Map<string, string | undefined>> | undefined
  private readonly shown = new LRUCache<string, StyledText>({ max: 16 })

  constructor(table: RowTable, row: number) {
    this.table = table
    this.row = row
  }

  async outline(): Promise<Outline> {
    const reader = await recognise(this.table)
    if (!reader) throw new UserError(`${this.table.name} holds no episodes.`, 'Read the raw row.', 'raw-row')
    this.episode = await reader.load(this.row)
    return outlineOf(this.episode)
  }

  turn(index: number): TurnView {
    const turn = this.episode!.turns[index]
    return {
      tokens: turn?.tokens,
      seconds: turn?.seconds,
      parts: this.partsOf(index).map((part) => {
        const { text: _text, ...details } = part
        return { ...details, passage: passageOf(shownText(part), foldOf(part)) }
      }),
    }
  }

  code(submission: number): string | null {
    return this.episode!.submissions[submission]?.code ?? null
  }

  async fields(): Promise<FieldView[]> {
    return [...(await this.readFields())].map(([name, text]) => ({
      name,
      passage: text === undefined ? undefined : passageOf({ text, runs: [] }, FIELD_FOLD),
    }))
  }

  /** The text exactly as stored. */
  async source(ref: TextRef): Promise<string> {
    if ('field' in ref) return (await this.readFields()).get(ref.field) ?? ''
    if ('rawTurn' in ref) return toJson(this.episode!.turns[ref.rawTurn]!.raw, 2)
    return this.partsOf(ref.turn)[ref.part]!.text
  }

  async bounds(ref: TextRef): Promise<number[]> {
    return chunkBounds((await this.show(ref)).text)
  }

  async excerpt(ref: TextRef, start: number, end: number): Promise<Excerpt> {
    return excerptOf(await this.show(ref), start, end)
  }

  private partsOf(turn: number): Part[] {
    return turn === PROMPT ? this.episode!.prompt : this.episode!.turns[turn]!.parts
  }

  private async show(ref: TextRef): Promise<StyledText> {
    const key = JSON.stringify(ref)
    const shown =
      this.shown.get(key) ??
      ('part' in ref ? shownText(this.partsOf(ref.turn)[ref.part]!) : { text: await this.source(ref), runs: [] })
    this.shown.set(key, shown)
    return shown
  }

  private readFields(): Promise<Map<string, string | undefined>> {
    const names = this.table.fields.map((field) => field.name)
    this.fieldTexts ??= this.table.readRow(this.row, names).then(
      (record) => new Map(names.map((name) => [name, fieldText(record[name])])),
      (error: unknown) => {
        this.fieldTexts = undefined
        throw error
      },
    )
    return this.fieldTexts
  }
}

function shownText({ kind, text }: Part): StyledText {
  return trimmed(kind === 'output' ? renderTerminal(text) : { text, runs: [] })
}

function fieldText(value: unknown): string | undefined {
  if (value == null) return undefined
  if (value instanceof Date) return value.toJSON()
  if (value instanceof Uint8Array) return `${value.length} bytes, in Base64: ${toJson(value)}`
  return typeof value === 'object' ? toJson(value, 2) : String(value)
}
