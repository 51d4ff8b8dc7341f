import type { ReactNode } from 'react'
import { CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis } from 'recharts'
import type { RunSummary } from '../../data/queries/run-summaries.ts'
import { formatCount, formatScore } from '../../lib/format.ts'
import { seriesColour, seriesDash } from '../../ui/series.ts'
import { AXIS, TICK } from '../../ui/chart-style.ts'

interface Props {
  runs: RunSummary[]
  emphasised: number | undefined
  onList(run: RunSummary, step: number): void
}

const MOST_LINES = 32

export function StepChart({ runs: all, emphasised, onList }: Props): ReactNode {
  const runs = all.slice(0, MOST_LINES)
  const byStep = runs.map((run) => new Map(run.curve.map((point) => [point.step, point])))
  const steps = [...new Set(byStep.flatMap((points) => [...points.keys()]))].toSorted((a, b) => a - b)
  const data = steps.map((step) => ({ step, ...byStep.map((points) => points.get(step)?.mean) }))
  const isFaded = (run: RunSummary): boolean => runs.some(({ rank }) => rank === emphasised) && run.rank !== emphasised

  const tooltip = ({ label }: { label?: unknown }): ReactNode => (
    <div className="chart-tooltip">
      <strong>step {String(label)}</strong>
      {runs.map((run, index) => {
        const point = byStep[index]!.get(Number(label))
        return (
          point && (
            <p key={run.rank}>
              <span className="dot" style={{ color: seriesColour(run.rank) }} />
              <span className="clipped spacer">{run.label}</span>
              <span className="number">{formatScore(point.mean)}</span>
              <span className="muted number">n = {formatCount(point.scored)}</span>
            </p>
          )
        )
      })}
    </div>
  )

  return (
    <>
      <ul className="legend">
        {runs.map((run) => (
          <li key={run.rank}>
            <svg width={18} height={8} aria-hidden>
              <path
                d="M0 4h18"
                stroke={seriesColour(run.rank)}
                strokeWidth={2}
                strokeDasharray={seriesDash(run.rank)}
              />
            </svg>
            {run.label}
          </li>
        ))}
        {all.length > runs.length && <li className="muted">{all.length - runs.length} more: filter to see them</li>}
      </ul>
      <LineChart responsive className="step-chart" data={data} margin={{ top: 8, right: 20, bottom: 16, left: 0 }}>
        <CartesianGrid vertical={false} stroke="var(--line-soft)" />
        <XAxis
          {...AXIS}
          dataKey="step"
          type="number"
          domain={['dataMin', 'dataMax']}
          ticks={steps}
          minTickGap={24}
          interval="equidistantPreserveStart"
          padding={{ left: 12, right: 12 }}
          label={{ value: 'RL step', position: 'insideBottom', offset: -8, ...TICK }}
        />
        <YAxis {...AXIS} axisLine={false} niceTicks="snap125" width={48} />
        <Tooltip
          content={tooltip}
          isAnimationActive={false}
          cursor={{ stroke: 'var(--line-strong)' }}
          wrapperStyle={{ pointerEvents: 'none' }}
        />
        {runs.map((run, index) => (
          <Line
            key={run.rank}
            name={run.label}
            dataKey={index.toString()}
            connectNulls
            stroke={seriesColour(run.rank)}
            strokeWidth={1.8}
            strokeDasharray={seriesDash(run.rank)}
            strokeOpacity={isFaded(run) ? 0.15 : 1}
            isAnimationActive={false}
            activeDot={false}
            dot={({ cx, cy, index: position }) => {
              const point = byStep[index]!.get(steps[position]!)
              return (
                point && (
                  <circle
                    key={position}
                    className="step-point"
                    cx={cx}
                    cy={cy}
                    r={steps.length > 60 ? 1.5 : 3}
                    fill={seriesColour(run.rank)}
                    opacity={isFaded(run) ? 0.15 : 1}
                    role="button"
                    tabIndex={0}
                    aria-label={`${run.label}, step ${point.step}: mean ${formatScore(point.mean)}, n = ${point.scored}`}
                    onClick={() => onList(run, point.step)}
                    onKeyDown={({ key }) => key === 'Enter' && onList(run, point.step)}
                  />
                )
              )
            }}
          />
        ))}
      </LineChart>
    </>
  )
}
