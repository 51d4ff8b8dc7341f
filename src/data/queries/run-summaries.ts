import type { UseQueryResult } from '@tanstack/react-query'
import type { Selection } from '../../model/filter.ts'
import { countQuery, curvesQuery, distributionsQuery, runsQuery, scoreColumn, trainedFilter } from '../../sql/runs.ts'
import { binsFor, type Bins } from '../../sql/summaries.ts'
import type { Table } from '../dataset/dataset-store.ts'
import { engine } from '../engine-instance.ts'
import { fetchExtent } from './column-summaries.ts'
import { useTableQuery } from './table-query.ts'

type RunValues = (string | null)[]

export interface StepMean {
  step: number
  scored: number
  mean: number
}

export interface RunSummary {
  /** The value of each column that names a run. */
  values: RunValues
  label: string
  /** Its place among all runs of the dataset, so that its colour outlasts a filter. */
  rank: number
  episodes: number
  scored: number
  mean: number | null
  curve: StepMean[]
  distribution: number[]
}

export interface RunsReport {
  runs: RunSummary[]
  bins: Bins
  /** Selected episodes that no run trained on, whether or not they are included. */
  untrained: number
}

const DISTRIBUTION_BINS = 21

export function withoutUntrained(table: Table, selection: Selection): Selection {
  const filter = trainedFilter(table)
  return filter ? { ...selection, filters: [...selection.filters, filter] } : selection
}

export function useRunsReport(
  table: Table,
  selection: Selection,
  includeUntrained: boolean,
): UseQueryResult<RunsReport> {
  return useTableQuery(table, ['runs', selection, includeUntrained], async (signal) => {
    const query = <T>(sql: string): Promise<T[]> => engine.rows(sql, { signal }) as Promise<T[]>
    const trained = withoutUntrained(table, selection)
    const shown = includeUntrained ? selection : trained
    const bins = binsFor(...((await fetchExtent(table, scoreColumn(table)!)) ?? [0, 1]), false, DISTRIBUTION_BINS)
    const [all, runs, curves, distributions, [selectedCount], [trainedCount]] = await Promise.all([
      query<[RunValues]>(runsQuery(table, { filters: [], text: '' })),
      query<[RunValues, number, number, number | null]>(runsQuery(table, shown)),
      query<[RunValues, number, number, number]>(curvesQuery(table, shown)),
      query<[RunValues, number, number]>(distributionsQuery(table, shown, bins)),
      query<[number]>(countQuery(table, selection)),
      query<[number]>(countQuery(table, trained)),
    ])
    const ranks = new Map(all.map(([values], rank) => [JSON.stringify(values), rank]))
    const summaries = new Map(
      runs.map(([values, episodes, scored, mean]): [string, RunSummary] => [
        JSON.stringify(values),
        {
          values,
          label: values.map((value) => value ?? '(none)').join(' / ') || 'all episodes',
          rank: ranks.get(JSON.stringify(values)) ?? ranks.size,
          episodes,
          scored,
          mean,
          curve: [],
          distribution: Array<number>(bins.count).fill(0),
        },
      ]),
    )
    for (const [values, step, scored, mean] of curves)
      summaries.get(JSON.stringify(values))?.curve.push({ step, scored, mean })
    for (const [values, bin, count] of distributions)
      summaries.get(JSON.stringify(values))?.distribution.fill(count, bin, bin + 1)
    return { runs: [...summaries.values()], bins, untrained: selectedCount![0] - trainedCount![0] }
  })
}
