import type { Column, Roles } from '../table/table.ts'

/** The columns of a table that says, for each run, how it did on each of its task's metrics. */
export interface MetricColumns {
  run: string[]
  problem: string
  metric: string
  beaten: string
  total: string
}

/** FrontierCS 2's `checks.csv`, or any table like it. */
export function metricColumnsOf({ columns, roles }: { columns: Column[]; roles: Roles }): MetricColumns | undefined {
  const [metric, beaten, total] = ['metric', 'workloadsbeaten', 'workloadstotal'].map(
    (wanted) => columns.find(({ name }) => name.toLowerCase().replace(/[\s_-]/g, '') === wanted)?.name,
  )
  const { run, problem } = roles
  return run && problem && metric && beaten && total ? { run, problem, metric, beaten, total } : undefined
}
