import { uniqueNamer } from '../lib/unique-names.ts'
import { KEY_COLUMN, type Column } from '../table/table.ts'
import { identifier, literal } from './quote.ts'
import { finite, type ScoredRelation } from './runs.ts'
import { asNumber, columnNamed } from './where.ts'

/** Columns that are worked out after a table has been loaded. Each call of `fill` starts from nulls. */
export interface Overlay {
  columns: Column[]
  fill: string[]
  files: [name: string, content: Uint8Array][]
}

/** The names that the derived columns got, which a dataset's own may have pushed aside. */
export interface Derived {
  advantage?: string
  groupSpread?: string
  selectionLoss?: string
  margin?: string
}

/** An RL group is one step's episodes of one problem, unless the roles say otherwise. */
export function groupColumns({ roles: { group, run = [], step, problem } }: ScoredRelation): string[] {
  return group ?? (step === undefined || problem === undefined ? [] : [...run, step, problem])
}

/** Over the whole table, so that no filter changes a group's mean. */
export function derivedOverlay(table: ScoredRelation): Overlay & { names: Derived } {
  const { roles } = table
  const [score, step] = [roles.score, roles.step].map((name) => columnNamed(table, name))
  const overlay: ReturnType<typeof derivedOverlay> = { columns: [], fill: [], files: [], names: {} }
  if (!score) return overlay
  const uniqueName = uniqueNamer(table.columns.map(({ name }) => name))
  const add = (role: keyof Derived, wanted: string, added: Column['added']): string => {
    const name = (overlay.names[role] = uniqueName(wanted))
    overlay.columns.push({ name, kind: 'number', added })
    return identifier(name)
  }
  const target = identifier(table.name)

  const group = groupColumns(table).map(identifier)
  if (group.length > 0) {
    // Equal scores must give exactly 0, which a mean in floating point need not.
    const ifVaried = (value: string): string =>
      `CASE WHEN min(x) OVER g < max(x) OVER g THEN ${value} WHEN x IS NOT NULL THEN 0 END`
    overlay.fill.push(`UPDATE ${target}
      SET ${add('advantage', 'advantage', 'shown')} = __own.advantage, ${add('groupSpread', 'group_spread', 'hidden')} = __own.spread
      FROM (SELECT k, ${ifVaried('x - avg(x) OVER g')} AS advantage,
          CASE WHEN count(x) OVER g > 1 THEN ${ifVaried('stddev_pop(x) OVER g')} END AS spread
        FROM (SELECT ${KEY_COLUMN} AS k, ${finite(score)} AS x, ${group.map((name, at) => `${name} AS g${at}`).join(', ')}
          FROM ${target} WHERE ${step ? `${asNumber(step)} >= 0` : 'TRUE'})
        WINDOW g AS (PARTITION BY ${group.map((_, at) => `g${at}`).join(', ')})) AS __own
      WHERE ${KEY_COLUMN} = __own.k`)
  }
  const [best, reference] = [roles.bestFinalScore, roles.referenceScore].map((name) => columnNamed(table, name))
  const set = (name: string, from: Column, less: Column): number =>
    overlay.fill.push(`UPDATE ${target} SET ${name} = round(${finite(from)} - ${finite(less)}, 12)`)
  if (best) set(add('selectionLoss', 'selection_loss', 'hidden'), best, score)
  if (reference) set(add('margin', 'margin', 'shown'), score, reference)
  return overlay
}

/** From a Parquet file that has the key and these columns. */
export function overlayOfFile(table: string, columns: Column[], parquet: Uint8Array): Overlay {
  const file = 'overlay.parquet'
  const settings = columns.map(({ name }) => `${identifier(name)} = __own.${identifier(name)}`).join(', ')
  const target = identifier(table)
  return {
    columns,
    files: [[file, parquet]],
    fill: [
      `UPDATE ${target} SET ${settings} FROM read_parquet(${literal(file)}) AS __own WHERE ${target}.${KEY_COLUMN} = __own.${KEY_COLUMN}::BIGINT`,
    ],
  }
}
