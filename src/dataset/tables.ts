import { folderName, stemOf } from '../lib/paths.ts'
import { uniqueNamer } from '../lib/unique-names.ts'
import { choicesOf, rowKey, type Cell, type Column, type RoleChoices, type Roles } from '../table/table.ts'
import { mergeRoles, resolveRoles } from './roles.ts'
import type { Slim } from './slim.ts'
import { withoutClaimed } from './claims.ts'

export const EPISODES = 'episodes'

export interface FileInfo {
  path: string
  home?: string
  config?: string
  split?: string
  size?: number
}

/** A file that has been read, with its number in the dataset. */
export interface Shard extends FileInfo {
  file: number
  slim: Slim
}

export interface PlannedShard extends Shard {
  /** Columns that come from the listing, with their values. */
  constants: [name: string, value: string][]
  /** Columns that repeat one of its own, so that a role has one name across formats. */
  aliases: [name: string, source: string][]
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
  /** The roles as the files gave them, and as they stood before the link's choices. */
  recognised: Roles
  guessed: Roles
  featured?: string[]
  rowCount: number
  shards: PlannedShard[]
}

/**
 * All episodes are one table, and it comes first. Other files are side tables, named after their config, folder or
 * file. Where no file holds episodes, a table of results stands for them. `stated` are the dataset's own roles.
 */
export function planTables(arrived: Shard[], stated: Roles = {}, chosen: RoleChoices = {}): TablePlan[] {
  const shards = withoutClaimed(
    arrived.toSorted((a, b) => a.file - b.file),
    ({ slim }) => slim.claims,
  )
  const alike = new Map<string, Shard[]>()
  for (const shard of shards.filter(({ slim }) => slim.format === undefined)) {
    // Files picked from several folders lose their paths, and may all be called train-00000.parquet.
    const identity = JSON.stringify(shard.config ?? [setName(shard), shard.slim.columns.map(({ name }) => name)])
    alike.set(identity, [...(alike.get(identity) ?? []), shard])
  }
  const sides = [...alike.values()]
  const replayable = shards.filter((shard) => shard.slim.format !== undefined)
  const episodes = replayable.length > 0 ? replayable : sides.filter(holdsResults).toSorted(byRoleCount)[0]
  const uniqueName = uniqueNamer([EPISODES])
  return [...(episodes ? [episodes] : []), ...sides.filter((own) => own !== episodes)].map((own, position) =>
    planTable(
      own === episodes ? EPISODES : uniqueName(setName(own[0]!)),
      own,
      position === 0 ? [stated, chosen] : [{}, {}],
    ),
  )
}

function holdsResults([shard]: Shard[]): boolean {
  const { score, problem, run } = shard!.slim.roles
  return score !== undefined && (problem ?? run) !== undefined
}

function byRoleCount(a: Shard[], b: Shard[]): number {
  const count = ([shard]: Shard[]): number => Object.values(shard!.slim.roles).filter(Boolean).length
  return count(b) - count(a)
}

/** What a file shares with the other shards of its set. */
function setName({ config, path }: FileInfo): string {
  const stem = stemOf(path).replace(/[-_]?\d{4,}(-of-\d+)?.*$/, '')
  if (config !== undefined && config !== 'default') return config
  const folder = folderName(path)
  const saysNothing = /^(train|test|validation|data|part|results?|)$/.test(stem)
  return (saysNothing && folder !== 'data' && folder) || stem || 'table'
}

/** A file's own column keeps its name, and one that says the same is enough. */
function constantsOf({ config, split, slim }: Shard, file: string | undefined): [string, string][] {
  return Object.entries({ config, split, file }).flatMap(([name, value]): [string, string][] => {
    const own = slim.columns.findIndex((column) => column.name.toLowerCase() === name)
    if (value === undefined || (own >= 0 && slim.preview.every((row) => row[own + 1] === value))) return []
    return [[own >= 0 ? `source_${name}` : name, value]]
  })
}

function planTable(name: string, arrived: Shard[], [stated, chosen]: [Roles, RoleChoices]): TablePlan {
  // Files that say nothing of their run are most likely one run each.
  const lacksRun = ({ slim, config }: Shard): boolean => slim.roles.run === undefined && config === undefined
  const runsByFile = new Set(arrived.map(setName)).size > 1 && arrived.some(lacksRun)
  const described = arrived.map((shard) => {
    const constants = constantsOf(shard, runsByFile && lacksRun(shard) ? setName(shard) : undefined)
    const run = shard.slim.roles.run ?? constants.map(([constant]) => constant)
    return { ...shard, constants, roles: { ...shard.slim.roles, run } }
  })
  const { choices, aliases } = mergeRoles(described.map(({ roles, slim }) => ({ roles, columns: slim.columns })))
  const shards = described.map(({ roles: _roles, ...shard }, index) => ({ ...shard, aliases: aliases[index]! }))

  const merged = new Map<string, Column>()
  const constants = [...new Set(shards.flatMap((shard) => shard.constants.map(([constant]) => constant)))]
  const stored = shards.flatMap(({ slim: { columns }, aliases: own }) => [
    ...columns,
    ...own.map(([alias, source]) => ({ ...columns.find((column) => column.name === source)!, name: alias })),
  ])
  for (const column of [...stored, ...constants.map((constant): Column => ({ name: constant, kind: 'text' }))]) {
    const known = merged.get(column.name.toLowerCase())
    merged.set(column.name.toLowerCase(), known ? widen(known, column) : column)
  }
  const columns = [...merged.values()]
  const { featured } = shards[0]!.slim
  const formats = [...new Set(shards.flatMap(({ slim }) => slim.format ?? []))]
  return {
    name,
    format: formats.join(', ') || undefined,
    columns,
    roles: resolveRoles(columns, choices, choicesOf(stated), chosen),
    recognised: resolveRoles(columns, choices),
    guessed: resolveRoles(columns, choices, choicesOf(stated)),
    featured: featured && formats.length === 1 ? [...featured, ...constants] : undefined,
    rowCount: shards.reduce((sum, { slim }) => sum + slim.rowCount, 0),
    shards,
  }
}

/** Shards may disagree about a column's type. The result holds the values of both. */
function widen(known: Column, other: Column): Column {
  if (other.empty) return known
  if (known.empty) return { ...other, name: known.name }
  const isNumber = ({ kind }: Column): boolean => kind === 'integer' || kind === 'number' || kind === 'boolean'
  const kind = known.kind === other.kind ? known.kind : isNumber(known) && isNumber(other) ? 'number' : 'text'
  const numeric =
    kind === 'text' &&
    [known, other].every((column) => column.numeric || (isNumber(column) && column.kind !== 'boolean'))
  return { name: known.name, kind, empty: false, numeric }
}

export function previewOf({ shards: [shard] }: TablePlan): TableRow[] {
  const { file, slim, constants } = shard!
  return slim.preview.map(([id, ...values], row) => ({
    key: rowKey(file, row),
    id: id as string,
    cells: new Map([...slim.columns.map(({ name }, index): [string, Cell] => [name, values[index]!]), ...constants]),
  }))
}
