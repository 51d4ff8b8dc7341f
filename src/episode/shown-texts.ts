import { renderTerminal, type StyledText } from '../lib/terminal.ts'
import type { Episode, Part } from './episode.ts'
import { codePart, fieldOf, type Field } from './find.ts'
import { PROMPT } from './outline.ts'
import { trimmed } from './passage.ts'

/** One text of an episode, placed as `Matches` places it. */
export interface Searchable {
  turn: number
  part: number
  field: Field
  text: string
}

/** A part as the reader sees it, which is also what is searched. */
export function shownText({ kind, text }: Part): StyledText {
  return trimmed(kind === 'output' ? renderTerminal(text) : { text, runs: [] })
}

/** In reading order. Find and Search share it, so that a hit of one is a match of the other. */
export function searchablesOf({ prompt, turns, submissions, documents = [] }: Episode, only?: Field): Searchable[] {
  const found: Searchable[] = []
  const addParts = (parts: Part[], turn: number): void =>
    parts.forEach((stored, part) => {
      const field = fieldOf(stored.kind)
      if (field === (only ?? field)) found.push({ turn, part, field, text: shownText(stored).text })
    })
  const addCode = (turn: number | undefined, index: number, code: string): void => {
    // The editor counts a line break as one character.
    const text = code.includes('\r') ? code.replace(/\r\n?/g, '\n') : code
    if ((only ?? 'code') === 'code')
      found.push({ turn: turn ?? turns.length, part: codePart(index), field: 'code', text })
  }
  addParts(prompt, PROMPT)
  turns.forEach(({ parts }, turn) => addParts(parts, turn))
  submissions.forEach(({ turn, code }, index) => addCode(turn, index, code ?? ''))
  documents.forEach(
    ({ text, isSourceOfTurns }, index) => isSourceOfTurns || addCode(undefined, submissions.length + index, text),
  )
  return found.toSorted((a, b) => a.turn - b.turn)
}
