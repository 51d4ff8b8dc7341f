import type { Place } from '../../table/table.ts'

/** What a label is on. */
export interface Target {
  dataset: string
  episode: string
  /** Where the episode lay. It is part of the identity only for a repeated id, or a row that has none. */
  place?: Place
  isRepeat?: boolean
  /** Of a row with no id of its own. */
  rowHash?: string
  /** Tells the episode from others with its id, where the dataset has no lasting address. It is no part of the identity. */
  evidence?: string
  /** These two are absent for a label on the whole episode. */
  agent?: string
  turn?: number
}

export interface Marks {
  star: boolean
  tags: string[]
  note: string
}

export interface Label extends Target, Marks {
  /** ISO 8601. */
  updated?: string
}

export const NO_MARKS: Marks = { star: false, tags: [], note: '' }

/** Stored labels are filed under it, so it must never change. */
export function labelKey({ dataset, episode, place, isRepeat, rowHash, agent, turn }: Target): string {
  return JSON.stringify([dataset, episode, isRepeat ? [place?.path, place?.row] : null, rowHash, agent, turn])
}

export function isBlank({ star, tags, note }: Marks): boolean {
  return !star && tags.length === 0 && note === ''
}

/** Keeps each paragraph of both, so that merging the same file again changes nothing. */
export function mergeNotes(ours: string, theirs: string): string {
  const known = new Set(ours.split('\n\n'))
  if (!ours || `${theirs}\n\n`.startsWith(`${ours}\n\n`)) return theirs
  return [ours, ...theirs.split('\n\n').filter((paragraph) => paragraph && !known.has(paragraph))].join('\n\n')
}

export function mergeMarks(ours: Marks, theirs: Marks): Marks {
  return {
    star: ours.star || theirs.star,
    tags: [...new Set([...ours.tags, ...theirs.tags])],
    note: mergeNotes(ours.note, theirs.note),
  }
}

export function addsTo(ours: Marks, theirs: Marks): boolean {
  const { star, tags, note } = mergeMarks(ours, theirs)
  return star !== ours.star || tags.length !== ours.tags.length || note !== ours.note
}

/** A row that has the label's id. */
export interface Candidate extends Place {
  key: number
}

/** The same local files have longer paths when their folder is opened. */
export function isSamePath(a: string, b: string): boolean {
  return `/${a}`.endsWith(`/${b}`) || `/${b}`.endsWith(`/${a}`)
}

/** Of the rows with its id, the one that a label is on. A repeat is known by its place alone. */
export function rowOfLabel<Row extends Candidate>({ place, isRepeat }: Target, rows: Row[]): Row | undefined {
  const exact = rows.filter(({ path }) => path === place?.path)
  const inFile = exact.length > 0 ? exact : rows.filter(({ path }) => place && isSamePath(path, place.path))
  const there = inFile.find(({ row }) => row === place!.row)
  if (there || isRepeat) return there
  return [rows, inFile].find((some) => some.length === 1)?.[0]
}
