import type { SchemaElement } from 'hyparquet'
import { BUNDLE_KEY, BUNDLE_VERSION, type BundleNote } from '../../formats/bundled.ts'
import { inferColumn, type LightColumn } from '../../formats/light-columns.ts'
import { toJson, type JsonObject } from '../../lib/json.ts'
import { uniqueNamer } from '../../lib/unique-names.ts'
import type { ColumnKind, Field, RowTable } from '../../table/table.ts'
import type { LightTable } from '../../dataset/light-table.ts'
import type { Layout } from './parquet-parts.ts'

/** A file of episodes that isn't Parquet. */
export interface Convertible {
  light: LightTable
  fields: Field[]
  table(): Promise<RowTable>
}

const utf8 = new TextEncoder()
const TYPES: Record<ColumnKind, Omit<SchemaElement, 'name'>> = {
  text: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  integer: { type: 'INT64' },
  number: { type: 'DOUBLE' },
  boolean: { type: 'BOOLEAN' },
  time: { type: 'INT64', converted_type: 'TIMESTAMP_MILLIS' },
}

/** One table of several files in one format: the columns that the page would show, and each whole record as JSON. */
export function convert(sources: Convertible[]): { layout: Layout; rows: AsyncIterable<JsonObject> } {
  const { format, roles, featured } = sources[0]!.light
  const columns = joinColumns(sources.map(({ light }) => light))
  const recordColumn = uniqueNamer(columns.map(({ name }) => name))('record')
  const fields = [...new Map(sources.flatMap((source) => source.fields.map((field) => [field.name, field]))).values()]
  const note: BundleNote = { version: BUNDLE_VERSION, recordColumn, format: format!, roles, featured, fields }
  const typed = [...columns, { name: recordColumn, kind: 'text' as const }]

  async function* rows(): AsyncIterable<JsonObject> {
    let row = 0
    for (const source of sources) {
      for await (const record of (await source.table()).scan(source.fields.map(({ name }) => name))) {
        const cells = columns.map(({ name, kind, values }) => [name, physical(values[row], kind)])
        yield Object.fromEntries([...cells, [recordColumn, utf8.encode(toJson(record))]])
        row++
      }
    }
  }
  return {
    rows: rows(),
    layout: {
      schema: [
        { name: 'schema', num_children: typed.length },
        ...typed.map(({ name, kind }): SchemaElement => ({ name, repetition_type: 'OPTIONAL', ...TYPES[kind] })),
      ],
      columns: typed.map(({ name }) => name),
      notes: [{ key: BUNDLE_KEY, value: JSON.stringify(note) }],
      heavy: [recordColumn],
    },
  }
}

function joinColumns(tables: LightTable[]): LightColumn[] {
  const names = [...new Set(tables.flatMap(({ columns }) => columns.map(({ name }) => name)))]
  return names.map((name) =>
    inferColumn(
      name,
      tables.flatMap(({ columns, ids, roles }) => {
        const values = columns.find((column) => column.name === name)?.values
        // An id that was made from the file has to be stored, or links to it would not outlast the conversion.
        const lacksIds = name === roles.id && values?.some((value) => value === null || value === '')
        return lacksIds ? ids : (values ?? ids.map(() => null))
      }),
    ),
  )
}

function physical(value: unknown, kind: ColumnKind): unknown {
  if (value == null) return null
  if (kind === 'text') return utf8.encode(value as string)
  return kind === 'integer' || kind === 'time' ? BigInt((value as Date).valueOf()) : value
}
