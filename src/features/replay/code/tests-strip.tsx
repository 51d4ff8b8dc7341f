import type { ReactNode } from 'react'
import type { OpenRow } from '../../../browser/episode/open-row.ts'
import { useTests } from '../../../browser/queries/row-queries.ts'
import { formatScore } from '../../../lib/format.ts'

const MOST_SHOWN = 120

/** A bar for each test: the provisional ones, then the final ones. */
export function TestsStrip({ row, submission }: { row: OpenRow; submission: number }): ReactNode {
  const tests = useTests(row, submission).data
  if (!tests?.length) return null
  const shown = tests.slice(0, MOST_SHOWN).map((test, index) => ({
    ...test,
    label: `Test ${index + 1}, ${test.kind}: ${formatScore(test.score)}${test.note ? ` (${test.note})` : ''}`,
  }))
  return (
    <span className="tests" role="img" aria-label={shown.map(({ label }) => label).join('. ')}>
      {shown
        .toSorted((a, b) => Number(a.kind === 'final') - Number(b.kind === 'final'))
        .map(({ label, kind, score }) => (
          <span key={label} className={kind === 'final' ? 'final' : undefined} title={label}>
            <span style={{ height: `${Math.min(1, Math.max(0, score ?? 0)) * 100}%` }} />
          </span>
        ))}
      {tests.length > shown.length && '…'}
    </span>
  )
}
