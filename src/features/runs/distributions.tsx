import { useState, type ReactNode } from 'react'
import { Bar, BarChart, ReferenceLine, Tooltip, XAxis, YAxis } from 'recharts'
import type { RunSummary } from '../../data/queries/run-summaries.ts'
import { formatCompact, formatCount, plural } from '../../lib/format.ts'
import { equalsFilter, type Filter } from '../../model/filter.ts'
import type { Column } from '../../model/table.ts'
import { binEdge, type Bins } from '../../sql/summaries.ts'
import { seriesColour } from '../../ui/series.ts'
import { AXIS } from '../../ui/chart-style.ts'

interface Props {
  runs: RunSummary[]
  bins: Bins
  score: Column
  onList(run: RunSummary, extra: Filter[]): void
}

const CHARTS_A_TIME = 12

/** A small histogram for each run, all on the same score axis. */
export function Distributions({ runs: all, bins, score, onList }: Props): ReactNode {
  const [limit, setLimit] = useState(CHARTS_A_TIME)
  const runs = all.filter((run) => run.scored > 0)
  const [low, high] = [binEdge(bins, 0), binEdge(bins, bins.count)]
  const binFilters = (bin: number): Filter[] =>
    score.kind === 'boolean'
      ? [equalsFilter(score.name, binEdge(bins, bin + 1) > 1)]
      : [
          { column: score.name, operator: 'ge', values: [String(binEdge(bins, bin))] },
          { column: score.name, operator: 'lt', values: [String(binEdge(bins, bin + 1))] },
        ]
  const ticks = [0, 1, 2, 3, 4].map((part) => part * Math.ceil(bins.count / 4)).filter((bin) => bin <= bins.count)

  return (
    <div className="distributions">
      {runs.slice(0, limit).map((run) => {
        const data = run.distribution.map((count, bin) => ({ bin, centre: binEdge(bins, bin + 0.5), count }))
        const tooltip = ({ label }: { label?: unknown }): ReactNode => {
          const bar = data.find(({ centre }) => centre === label)
          return (
            bar && (
              <div className="chart-tooltip">
                {binEdge(bins, bar.bin)} to under {binEdge(bins, bar.bin + 1)}: {plural(bar.count, 'episode')}
              </div>
            )
          )
        }
        return (
          <figure key={run.rank} aria-label={`Scores of ${run.label}`}>
            <figcaption>
              <span className="clipped" title={run.label}>
                {run.label}
              </span>
              <span className="muted number">n = {formatCount(run.scored)}</span>
            </figcaption>
            <BarChart
              responsive
              height={112}
              data={data}
              barCategoryGap={0.5}
              margin={{ top: 8, right: 12, bottom: 0, left: 0 }}
            >
              <XAxis
                {...AXIS}
                dataKey="centre"
                type="number"
                domain={[low, high]}
                ticks={ticks.map((bin) => binEdge(bins, bin))}
                interval={0}
                height={20}
              />
              <YAxis
                {...AXIS}
                axisLine={false}
                width={30}
                domain={[0, 'dataMax']}
                ticks={[Math.max(...run.distribution)]}
                tickFormatter={formatCompact}
              />
              <Tooltip content={tooltip} isAnimationActive={false} cursor={false} wrapperStyle={{ zIndex: 2 }} />
              <Bar
                dataKey="count"
                fill={seriesColour(run.rank)}
                fillOpacity={0.75}
                cursor="pointer"
                isAnimationActive={false}
                onClick={({ payload }) => onList(run, binFilters((payload as { bin: number }).bin))}
              />
              <ReferenceLine x={run.mean!} stroke="var(--text)" pointerEvents="none" />
            </BarChart>
          </figure>
        )
      })}
      {runs.length > limit && (
        <button onClick={() => setLimit(limit + CHARTS_A_TIME)}>Show more runs ({runs.length - limit} left)</button>
      )}
    </div>
  )
}
