import type { ReactNode } from 'react'
import type { RunSummary } from '../../data/queries/run-summaries.ts'
import { formatCount, formatScore, plural } from '../../lib/format.ts'
import { seriesColour } from '../../ui/series.ts'

interface Props {
  runs: RunSummary[]
  mark: ReactNode
  onEmphasise(rank: number | undefined): void
  onList(run: RunSummary): void
}

const MOST_LISTED = 500

export function RunList({ runs, mark, onEmphasise, onList }: Props): ReactNode {
  const means = runs.map((run) => run.mean ?? 0)
  const least = means.reduce((a, b) => Math.min(a, b), 0)
  const greatest = means.reduce((a, b) => Math.max(a, b), 1)
  const unscored = runs.reduce((sum, run) => sum + run.episodes - run.scored, 0)
  return (
    <>
      <table aria-label="Runs">
        <thead>
          <tr>
            <th>run {mark}</th>
            <th className="figure">n</th>
            <th className="mean">mean score</th>
          </tr>
        </thead>
        <tbody onPointerLeave={() => onEmphasise(undefined)}>
          {runs.slice(0, MOST_LISTED).map((run) => (
            <tr key={run.rank} onPointerEnter={() => onEmphasise(run.rank)}>
              <th scope="row">
                <button className="run-name" title={`List the episodes of ${run.label}`} onClick={() => onList(run)}>
                  <span className="dot" style={{ color: seriesColour(run.rank) }} />
                  <span className="clipped">{run.label}</span>
                </button>
              </th>
              <td className="figure">
                {formatCount(run.scored)}
                {run.scored < run.episodes && <span className="muted"> of {formatCount(run.episodes)}</span>}
              </td>
              <td className="mean">
                <span>
                  {formatScore(run.mean)}
                  <span className="mean-track">
                    <span
                      style={{
                        width: `${(((run.mean ?? least) - least) / (greatest - least)) * 100}%`,
                        background: seriesColour(run.rank),
                      }}
                    />
                  </span>
                </span>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {unscored > 0 && (
        <p className="muted">Left out of n and the means: {plural(unscored, 'episode')} with no score.</p>
      )}
      {runs.length > MOST_LISTED && (
        <p className="muted">{plural(runs.length - MOST_LISTED, 'more run')}: filter to see them.</p>
      )}
    </>
  )
}
