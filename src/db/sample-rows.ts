import type { Selection } from '../table/filter.ts'
import { KEY_COLUMN } from '../table/table.ts'
import { identifier } from './quote.ts'
import { finite, type ScoredRelation } from './runs.ts'
import { columnNamed, whereClause } from './where.ts'

export interface SamplePick {
  includeHeldOut?: boolean
  /** How many of each problem's episodes, by score. */
  best?: number
}

function isHeldOut(table: ScoredRelation): string {
  const column = columnNamed(table, table.roles.heldOut)
  return column ? `coalesce(${finite(column)} <> 0, false)` : 'false'
}

export function canPickBest({ roles }: ScoredRelation): boolean {
  return roles.problem !== undefined && roles.score !== undefined
}

/** The keys of the episodes to train on. Held-out ones go first, so that they take no problem's places. */
export function sampleKeysQuery(
  table: ScoredRelation,
  selection: Selection,
  { includeHeldOut, best }: SamplePick,
): string {
  const score = best && canPickBest(table) && finite(columnNamed(table, table.roles.score)!)
  const ranked = score
    ? ` AND ${score} IS NOT NULL QUALIFY row_number() OVER (PARTITION BY ${identifier(table.roles.problem!)} ORDER BY ${score} DESC, ${KEY_COLUMN}) <= ${Math.trunc(best)}`
    : ''
  return `SELECT ${KEY_COLUMN}::DOUBLE FROM ${identifier(table.name)}
    WHERE ${whereClause(table, selection)} AND NOT ${includeHeldOut ? 'false' : isHeldOut(table)}${ranked} ORDER BY 1`
}

export function heldOutCountQuery(table: ScoredRelation, selection: Selection): string {
  return `SELECT count(*) FROM ${identifier(table.name)} WHERE ${whereClause(table, selection)} AND ${isHeldOut(table)}`
}
