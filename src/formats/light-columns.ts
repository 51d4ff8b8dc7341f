import { isObject, toJson, unwrapJson } from '../lib/json.ts'
import type { ColumnKind, Field, RowTable } from '../table/table.ts'

/** A table column with its values. A missing value is null, and so is NaN. */
export interface LightColumn {
  name: string
  kind: ColumnKind
  values: unknown[]
}

const HEAVY_ROW_BYTES = 1_000
const HEAVY_COLUMN_BYTES = 500_000
/** An object with more keys than this is a map of data, not a set of settings. */
const MOST_EXPANDED_KEYS = 100

export function isHeavy(field: Field, rowCount: number): boolean {
  return (
    field.isHeavy === true ||
    field.kind === 'binary' ||
    field.decodedBytes > Math.max(HEAVY_COLUMN_BYTES, HEAVY_ROW_BYTES * rowCount)
  )
}

export function lightFields(table: RowTable, leftOut: string[] = []): Field[] {
  return table.fields.filter((field) => !leftOut.includes(field.name) && !isHeavy(field, table.rowCount))
}

/** Records become a column for each key, as does the JSON text in the `expanded` fields. Lists become JSON text. */
export async function readLightColumns(
  table: RowTable,
  fields: Field[],
  expanded: string[] = [],
): Promise<LightColumn[]> {
  const stored = await table.readColumns(fields.map((field) => field.name))
  return fields.flatMap(({ name, kind }, index) => {
    const values = stored[index]!
    if (kind === 'nested' || kind === 'binary') return expand(name, values) ?? [inferColumn(name, values)]
    const column = typedColumn(name, kind, values)
    return expanded.includes(name)
      ? [column, ...(expand(name, parseEachOnce(values).map(objectOrNull)) ?? [])]
      : [column]
  })
}

export function digestColumns({ digests }: Pick<RowTable, 'digests'>): LightColumn[] {
  return [...(digests ?? [])].flatMap(([name, values]) =>
    values.some((value) => value != null) ? [inferColumn(name, values)] : [],
  )
}

function objectOrNull(value: unknown): unknown {
  return isObject(value) ? value : null
}

function parseEachOnce(values: unknown[]): unknown[] {
  const parsed = new Map([...new Set(values)].map((value) => [value, unwrapJson(value)]))
  return values.map((value) => parsed.get(value))
}

function expand(name: string, values: unknown[]): LightColumn[] | undefined {
  if (!values.every((value) => value == null || isObject(value))) return undefined
  const keys = new Set([...new Set(values)].flatMap((value) => Object.keys(value ?? {})))
  if (keys.size === 0 || keys.size > MOST_EXPANDED_KEYS) return undefined
  return [...keys].flatMap((key) => {
    const members = values.map((value) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : null))
    if (members.every((member) => member == null)) return []
    return expand(`${name}.${key}`, members) ?? [inferColumn(`${name}.${key}`, members)]
  })
}

export function inferColumn(name: string, values: unknown[]): LightColumn {
  const present = values.filter((value) => value != null)
  const all = (test: (value: unknown) => boolean): boolean => present.length > 0 && present.every(test)
  if (all((value) => typeof value === 'boolean')) return typedColumn(name, 'boolean', values)
  if (all((value) => typeof value === 'bigint' || Number.isSafeInteger(value)))
    return typedColumn(name, 'integer', values)
  if (all((value) => typeof value === 'number' || typeof value === 'bigint')) return typedColumn(name, 'number', values)
  if (all((value) => value instanceof Date)) return typedColumn(name, 'time', values)
  return typedColumn(name, 'text', values)
}

function typedColumn(name: string, kind: ColumnKind, values: unknown[]): LightColumn {
  // An unsigned value can outgrow BIGINT; as text it keeps its digits.
  if (kind === 'integer' && values.some((value) => typeof value === 'bigint' && BigInt.asIntN(64, value) !== value)) {
    return typedColumn(name, 'text', values)
  }
  const clean = (value: unknown): unknown => {
    if (value == null || Number.isNaN(value instanceof Date ? value.getTime() : value)) return null
    if (kind === 'number') return Number(value)
    return kind === 'text' && typeof value !== 'string' ? toJson(value) : value
  }
  return { name, kind, values: values.map(clean) }
}
