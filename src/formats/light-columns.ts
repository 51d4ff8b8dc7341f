import { isObject, unwrapJson } from '../lib/json.ts'
import type { Field, RowTable } from '../table/table.ts'

/** What one file offers the table. Whether it becomes a column, and of what kind, is decided for all files together. */
export interface LightColumn extends Pick<Field, 'name' | 'kind'> {
  /** A digest sums up the conversation. What is derived comes from other columns. */
  origin: 'digest' | 'stored' | 'derived'
  /** As stored. Absent where they were too costly to read unasked. */
  values?: unknown[]
  /** The size of a stored column, which may keep it out of the table. */
  decodedBytes?: number
  /** What has to be downloaded for its values. */
  storedBytes?: number
  /** It holds the episode itself, and is in the table only on request. */
  isTrace?: boolean
  /** Only its records' members become columns. */
  isOnlyMembers?: boolean
}

/** Whether to read a column even if it is costly. */
export type IsWanted = (name: string) => boolean

const HEAVY_ROW_BYTES = 1_000
const HEAVY_COLUMN_BYTES = 500_000

export function isHeavy(decodedBytes: number, rowCount: number): boolean {
  return decodedBytes > Math.max(HEAVY_COLUMN_BYTES, HEAVY_ROW_BYTES * rowCount)
}

/** Every field, with the values of the light and the wanted ones. */
export async function storedColumns(
  table: RowTable,
  isWanted: IsWanted,
  traces: string[] = [],
): Promise<LightColumn[]> {
  const fields = table.fields.filter(({ kind }) => kind !== 'binary')
  const isCostly = (field: Field): boolean =>
    traces.includes(field.name) || field.isHeavy || isHeavy(field.decodedBytes, table.rowCount)
  const read = fields.flatMap((field) => (isWanted(field.name) || !isCostly(field) ? field.name : []))
  const values = await table.readColumns(read)
  return fields.map(({ name, kind, decodedBytes, storedBytes }) => ({
    name,
    kind,
    origin: 'stored',
    values: values[read.indexOf(name)],
    decodedBytes,
    storedBytes,
    isTrace: traces.includes(name),
  }))
}

export function digestColumns({ digests }: Pick<RowTable, 'digests'>): LightColumn[] {
  return [...(digests ?? [])].map(([name, values]) => ({ name, kind: 'text', origin: 'digest', values }))
}

export function derivedColumn(name: string, kind: Field['kind'], values: unknown[]): LightColumn {
  return { name, kind, origin: 'derived', values }
}

/** For a column of JSON text. */
export function membersOf({ name, values = [] }: LightColumn): LightColumn {
  const parsed = new Map([...new Set(values)].map((value) => [value, unwrapJson(value)]))
  const records = values.map((value) => (isObject(parsed.get(value)) ? parsed.get(value) : null))
  return { name, kind: 'nested', origin: 'stored', values: records, isOnlyMembers: true }
}
