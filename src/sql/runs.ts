import type { Filter, Selection } from '../model/filter.ts'
import type { Column, Roles } from '../model/table.ts'
import { identifier } from './quote.ts'
import { binExpression, type Bins } from './summaries.ts'
import { asNumber, columnNamed, whereClause, type Relation } from './where.ts'

export interface ScoredRelation extends Relation {
  roles: Roles
}

export function scoreColumn(table: ScoredRelation): Column | undefined {
  return columnNamed(table, table.roles.score)
}

/** Keeps what a run learned from, and evaluations, which have no value here. */
export function trainedFilter({ roles }: ScoredRelation): Filter | undefined {
  return roles.trainedOn === undefined ? undefined : { column: roles.trainedOn, operator: 'ne', values: ['false'] }
}

/** The selected rows as (run, step, score). A negative step marks an episode from outside training. */
function scored(table: ScoredRelation, selection: Selection): string {
  const runValues = (table.roles.run ?? []).map((name) => `${identifier(name)}::VARCHAR`)
  const stepColumn = columnNamed(table, table.roles.step)
  const step = stepColumn ? `CASE WHEN ${asNumber(stepColumn)} >= 0 THEN ${asNumber(stepColumn)} END` : 'NULL::BIGINT'
  const score = `${asNumber(scoreColumn(table)!)}::DOUBLE`
  return `(SELECT [${runValues.join(', ')}]::VARCHAR[] AS run, ${step} AS step, CASE WHEN isfinite(${score}) THEN ${score} END AS score
    FROM ${identifier(table.name)} WHERE ${whereClause(table, selection)})`
}

/** Rows of (run, episodes, scored episodes, mean score, whether it has steps), RL runs first. */
export function runsQuery(table: ScoredRelation, selection: Selection): string {
  return `SELECT run, count(*), count(score), avg(score), count(step) > 0 FROM ${scored(table, selection)}
    GROUP BY run ORDER BY 5 DESC, run`
}

/** Rows of (run, step, scored episodes, mean score). */
export function curvesQuery(table: ScoredRelation, selection: Selection): string {
  return `SELECT run, step, count(score), avg(score) FROM ${scored(table, selection)}
    WHERE step IS NOT NULL AND score IS NOT NULL GROUP BY run, step ORDER BY step`
}

/** Rows of (run, bin, count). */
export function distributionsQuery(table: ScoredRelation, selection: Selection, bins: Bins): string {
  return `SELECT run, ${binExpression('score', bins)}, count(*) FROM ${scored(table, selection)}
    WHERE score IS NOT NULL GROUP BY 1, 2`
}

export function countQuery(table: Relation, selection: Selection): string {
  return `SELECT count(*) FROM ${identifier(table.name)} WHERE ${whereClause(table, selection)}`
}
