import { parquetWriteBuffer, type ColumnSource } from 'hyparquet-writer'
import { episodeId, type IndexOptions } from '../../formats/adapter.ts'
import { lightFields, readLightColumns, type LightColumn } from '../../formats/light-columns.ts'
import { recognise } from '../../formats/registry.ts'
import { uniqueNamer } from '../../lib/unique-names.ts'
import {
  ID_COLUMN,
  KEY_COLUMN,
  ROW_COLUMN,
  type Cell,
  type Column,
  type Roles,
  type RowTable,
} from '../../model/table.ts'
import { CELL_CHARACTERS } from '../../sql/rows.ts'

/** A file without its heavy columns: what DuckDB reads, and what the browser's cache keeps. */
export interface Slim {
  parquet: Uint8Array
  rowCount: number
  columns: Column[]
  /** Absent for a table that holds no episodes. */
  format?: string
  roles: Roles
  featured?: string[]
  /** The first rows, to show while DuckDB is still starting: the id, then a cell for each column. */
  preview: Cell[][]
}

export interface SlimWithIds extends Slim {
  ids: string[]
}

const PREVIEW_ROWS = 60
const PARQUET_TYPES = {
  text: 'STRING',
  integer: 'INT64',
  number: 'DOUBLE',
  boolean: 'BOOLEAN',
  time: 'TIMESTAMP',
} as const

export async function slimDown(table: RowTable, options: IndexOptions): Promise<SlimWithIds> {
  const reader = await recognise(table)
  const light = await (reader ? reader.index(options) : readLightColumns(table, lightFields(table)))
  const rows = Array.from({ length: table.rowCount }, (_, row) => row)
  const storedIds = light.find(({ name }) => name === reader?.roles.id)?.values
  const ids = rows.map((row) => episodeId(table, row, storedIds?.[row]))

  const uniqueName = uniqueNamer([KEY_COLUMN, ROW_COLUMN, ID_COLUMN])
  const named = light.map((column) => ({ ...column, name: uniqueName(column.name.replaceAll('\0', '') || 'unnamed') }))
  const roles = { ...reader?.roles }
  if (reader && !storedIds) {
    roles.id = uniqueName(light.some(({ name }) => name.toLowerCase() === 'id') ? 'episode' : 'id')
    named.unshift({ name: roles.id, kind: 'text', values: ids })
  }
  const columnData: ColumnSource[] = [
    { name: ROW_COLUMN, type: 'INT32', encoding: 'PLAIN', data: rows },
    { name: ID_COLUMN, type: 'STRING', encoding: 'PLAIN', data: ids },
    ...named.map(({ name, kind, values }) => ({
      name,
      type: PARQUET_TYPES[kind],
      // Saying so spares the writer a costly trial of each encoding.
      encoding: kind === 'text' ? ('RLE_DICTIONARY' as const) : ('PLAIN' as const),
      data: kind === 'integer' ? values.map((value) => (value === null ? null : BigInt(value as number))) : values,
    })),
  ]
  return {
    parquet: new Uint8Array(
      parquetWriteBuffer({ columnData, statistics: false, codec: 'UNCOMPRESSED', rowGroupSize: 100_000 }),
    ),
    rowCount: table.rowCount,
    columns: named.map(describe),
    format: reader?.format,
    roles,
    featured: reader?.featured,
    preview: rows
      .slice(0, PREVIEW_ROWS)
      .map((row) => [ids[row]!, ...named.map(({ values }) => previewCell(values[row]))]),
    ids,
  }
}

function describe({ name, kind, values }: LightColumn): Column {
  const present = values.filter((value) => value !== null)
  const isNumber = (value: unknown): boolean => /^-?\d+(\.\d+)?$/.test(value as string)
  return {
    name,
    kind,
    empty: present.length === 0,
    numeric: kind === 'text' && present.length > 0 && present.every(isNumber),
  }
}

function previewCell(value: unknown): Cell {
  if (value instanceof Date)
    return value
      .toISOString()
      .replace('T', ' ')
      .replace(/(\.000)?Z$/, '')
  return typeof value === 'string' ? value.slice(0, CELL_CHARACTERS) : (value as Cell)
}
