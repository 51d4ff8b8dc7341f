import { formatCount } from '../lib/format.ts'
import { asNumber } from '../lib/loose.ts'
import type { Trouble } from '../lib/user-error.ts'
import type { LightColumn } from './light-columns.ts'

// One stray cell makes a column text. A column of scores must not stop being the score for that.

const MISSING = /^(|na|n\/a|#n\/a|nan|null|none|-|–)$/i

const isMissing = (value: unknown): boolean => value == null || MISSING.test(String(value).trim())
const numberOf = (value: unknown): number | undefined => asNumber(String(value).normalize('NFKC'))

export function holdsNumbers(values: unknown[]): boolean {
  const present = values.filter((value) => !isMissing(value))
  return present.length > 0 && 2 * present.filter((value) => numberOf(value) !== undefined).length >= present.length
}

export function scoresOfText(file: string, { name, values }: LightColumn): { column: LightColumn; faults: Trouble[] } {
  const numbers = values.map((value) => (isMissing(value) ? null : (numberOf(value) ?? null)))
  const faults = values.flatMap((value, row) =>
    numbers[row] !== null || isMissing(value)
      ? []
      : {
          message: `Row ${formatCount(row + 1)} of ${file} has "${String(value).slice(0, 40)}" as its ${name}, so it counts as unscored.`,
          remedy: 'Write a plain number there, such as 0.5, or leave it empty.',
        },
  )
  return { column: { name, kind: 'number', values: numbers }, faults }
}
