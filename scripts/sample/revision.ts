import { type Program, sourceOf } from './program.ts'

/** A solution.cpp, with the agent who first wrote each of its lines. */
export interface Revision {
  program: Program
  authors: string[]
}

/** Lines that survive an edit keep their author. */
export function revise(before: Revision | undefined, program: Program, editor: string): Revision {
  const oldLines = before ? linesOf(before.program) : []
  return { program, authors: linesOf(program).map((line) => before?.authors[oldLines.lastIndexOf(line)] ?? editor) }
}

export function blame({ authors }: Revision): Record<string, number> {
  const names = [...new Set(authors)].toSorted()
  return Object.fromEntries(
    names.map((name) => [name, authors.filter((author) => author === name).length / authors.length]),
  )
}

function linesOf(program: Program): string[] {
  return sourceOf(program).split('\n').filter(Boolean)
}
