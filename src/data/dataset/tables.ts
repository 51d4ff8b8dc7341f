import { uniqueNamer } from '../../lib/unique-names.ts'
import { rowKey, type Cell, type Column, type Roles } from '../../model/table.ts'
import type { Slim } from './slim.ts'

export const EPISODES = 'episodes'

export interface FileInfo {
  path: string
  config?: string
  split?: string
  size?: number
}

/** A file that has been read, with its number in the dataset. */
export interface Shard extends FileInfo {
  file: number
  slim: Slim
}

export interface TableRow {
  key: number
  id: string
  cells: Map<string, Cell>
}

/** One table of a dataset, put together from its shards. */
export interface TablePlan {
  name: string
  format?: string
  columns: Column[]
  roles: Roles
  featured?: string[]
  rowCount: number
  shards: Shard[]
}

/** All episodes are one table. Other files are side tables, named after their config, folder or file. */
export function planTables(arrived: Shard[], overrides: Roles): TablePlan[] {
  const shards = arrived.toSorted((a, b) => a.file - b.file)
  const episodes = shards.filter((shard) => shard.slim.format !== undefined)
  const sides = new Map<string, Shard[]>()
  for (const shard of shards.filter(({ slim }) => slim.format === undefined)) {
    // Files picked from several folders lose their paths, and may all be called train-00000.parquet.
    const identity = JSON.stringify(shard.config ?? [sideName(shard), shard.slim.columns.map(({ name }) => name)])
    sides.set(identity, [...(sides.get(identity) ?? []), shard])
  }
  const uniqueName = uniqueNamer([EPISODES])
  return [
    ...(episodes.length > 0 ? [planTable(EPISODES, episodes, overrides)] : []),
    ...[...sides.values()].map((own) => planTable(uniqueName(sideName(own[0]!)), own, {})),
  ]
}

function sideName({ config, path }: FileInfo): string {
  const [name, folder] = path.split('/').toReversed()
  const stem = name!.replace(/\.\w+( \(\d+\))?$/, '').replace(/[-_]?\d{4,}(-of-\d+)?.*$/, '')
  if (config !== undefined && config !== 'default') return config
  return (/^(train|test|validation|data|part|)$/.test(stem) ? folder : undefined) ?? (stem || 'table')
}

/** Config and split come from the listing. A file's own column of that name keeps it. */
export function constantsOf({ config, split, slim }: Shard): [string, string][] {
  const isTaken = (name: string): boolean => slim.columns.some((column) => column.name.toLowerCase() === name)
  return Object.entries({ config, split }).flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[isTaken(name) ? `source_${name}` : name, value]],
  )
}

function planTable(name: string, shards: Shard[], overrides: Roles): TablePlan {
  const merged = new Map<string, Column>()
  const constants = shards.flatMap(constantsOf).map(([constant]): Column => ({ name: constant, kind: 'text' }))
  for (const column of [...shards.flatMap(({ slim }) => slim.columns), ...constants]) {
    const known = merged.get(column.name.toLowerCase())
    merged.set(column.name.toLowerCase(), known ? widen(known, column) : column)
  }
  const nameOf = (wanted: string): string | undefined => merged.get(wanted.toLowerCase())?.name
  const claims = [...shards.toReversed().map(({ slim }) => slim.roles), overrides].flatMap((roles) =>
    Object.entries(roles),
  )
  const roles = Object.fromEntries(
    claims.flatMap(([role, claimed]: [string, string | string[] | undefined]) => {
      const present = [claimed ?? []].flat().flatMap((wanted) => nameOf(wanted) ?? [])
      return present.length === 0 ? [] : [[role, Array.isArray(claimed) ? present : present[0]]]
    }),
  ) as Roles
  const { format, featured } = shards[0]!.slim
  return {
    name,
    format,
    columns: [...merged.values()],
    roles,
    featured: featured && [...featured, ...new Set(constants.map((constant) => constant.name))],
    rowCount: shards.reduce((sum, { slim }) => sum + slim.rowCount, 0),
    shards,
  }
}

/** Shards may disagree about a column's type. The result holds the values of both. */
function widen(known: Column, other: Column): Column {
  if (other.empty) return known
  if (known.empty) return { ...other, name: known.name }
  const isNumber = ({ kind }: Column): boolean => kind === 'integer' || kind === 'number'
  const kind = known.kind === other.kind ? known.kind : isNumber(known) && isNumber(other) ? 'number' : 'text'
  const numeric = kind === 'text' && [known, other].every((column) => column.numeric || isNumber(column))
  return { name: known.name, kind, empty: false, numeric }
}

export function previewOf({ shards: [shard] }: TablePlan): TableRow[] {
  const { file, slim } = shard!
  return slim.preview.map(([id, ...values], row) => ({
    key: rowKey(file, row),
    id: id as string,
    cells: new Map([
      ...slim.columns.map(({ name }, index): [string, Cell] => [name, values[index]!]),
      ...constantsOf(shard!),
    ]),
  }))
}
