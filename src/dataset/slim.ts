import { parquetWriteBuffer, type ColumnSource } from 'hyparquet-writer'
import type { IndexOptions } from '../formats/adapter.ts'
import type { LightColumn } from '../formats/light-columns.ts'
import {
  CELL_CHARACTERS,
  ID_COLUMN,
  ROW_COLUMN,
  type Batch,
  type Cell,
  type Column,
  type Field,
} from '../table/table.ts'
import { lightTableOf, type LightTable } from './light-table.ts'
import { KEPT_FAULTS, type OpenUnit } from './open-unit.ts'

/** A file without its heavy columns: what DuckDB reads, and what the browser's cache keeps. */
export interface Slim extends Pick<LightTable, 'format' | 'roles' | 'featured'>, Pick<OpenUnit, 'faults' | 'claims'> {
  parquet: Uint8Array
  rowCount: number
  isParquet: boolean
  tag: string
  batches: Batch[]
  /** Differs if the file's content does, as far as can be told without reading it all. */
  contentKey: string
  columns: Column[]
  /** The first rows, to show while DuckDB is still starting: the id, then a cell for each column. */
  preview: Cell[][]
}

/** What it takes to find one row again. */
export interface RowIndex {
  ids: string[]
  /** Absent for Parquet. */
  records?: { locators: Float64Array; fields: Field[]; isUnpacked: boolean }
}

export interface IndexedSlim extends Slim, RowIndex {}

const PREVIEW_ROWS = 60
const ENCODING_BLOCK_BYTES = 65_536
const encoder = new TextEncoder()
const RECORD_BATCH_BYTES = 24_000_000
const PARQUET_TYPES = {
  text: 'STRING',
  integer: 'INT64',
  number: 'DOUBLE',
  boolean: 'BOOLEAN',
  time: 'TIMESTAMP',
} as const

export async function slimDown(opened: OpenUnit, options: IndexOptions): Promise<IndexedSlim> {
  return slimOfLight(await lightTableOf(opened.table, options), opened)
}

export function slimOfLight(
  { columns, ids, cellFaults, batches, ...meaning }: LightTable,
  { table, index, faults, claims }: OpenUnit,
): IndexedSlim {
  const rows = [...ids.keys()]
  const decodedBytes = table.fields.reduce((sum, field) => sum + field.decodedBytes, 0)
  const columnData: ColumnSource[] = [
    { name: ROW_COLUMN, type: 'INT32', encoding: 'PLAIN', data: rows },
    { name: ID_COLUMN, type: 'STRING', encoding: 'PLAIN', data: encodedTogether(ids) },
    ...columns.map(columnSource),
  ]
  return {
    parquet: new Uint8Array(
      parquetWriteBuffer({ columnData, statistics: false, codec: 'UNCOMPRESSED', rowGroupSize: 100_000 }),
    ),
    rowCount: table.rowCount,
    isParquet: !index,
    tag: table.tag,
    batches: batches ?? (index ? batchesOfRecords(index, decodedBytes) : []),
    contentKey: `${table.tag} ${table.rowCount} ${decodedBytes}`,
    columns: columns.map(describe),
    ...meaning,
    faults: { count: faults.count + cellFaults.length, first: [...faults.first, ...cellFaults].slice(0, KEPT_FAULTS) },
    claims,
    preview: rows
      .slice(0, PREVIEW_ROWS)
      .map((row) => [ids[row]!, ...columns.map(({ values }) => previewCell(values[row]))]),
    ids,
    records: index && { locators: index.locators, fields: table.fields, isUnpacked: index.isUnpacked },
  }
}

function batchesOfRecords({ records, locators }: NonNullable<OpenUnit['index']>, decodedBytes: number): Batch[] {
  const count = locators.length / 2
  if (!records.isSeekable) return [{ first: 0, count, decodedBytes }]
  const batches: Required<Batch>[] = []
  for (let row = 0; row < count; row++) {
    if ((batches.at(-1)?.storedBytes ?? Infinity) > RECORD_BATCH_BYTES)
      batches.push({ first: row, count: 0, storedBytes: 0, decodedBytes: 0, rowBytes: 0 })
    const batch = batches.at(-1)!
    batch.decodedBytes = batch.storedBytes += locators[2 * row + 1]! - locators[2 * row]!
    batch.rowBytes = batch.storedBytes / ++batch.count
  }
  return batches
}

export function columnSource({ name, kind, values }: LightColumn): ColumnSource {
  return {
    name,
    type: PARQUET_TYPES[kind],
    // Saying so spares the writer a costly trial of each encoding.
    encoding: kind === 'text' ? 'RLE_DICTIONARY' : 'PLAIN',
    data:
      kind === 'text'
        ? encodedTogether(values as (string | null)[])
        : kind === 'integer'
          ? values.map((value) => (value === null ? null : BigInt(value as number)))
          : values,
  }
}

/** Left to the writer, each string gets a buffer of its own, which takes longer than all the rest of its work. */
function encodedTogether(texts: (string | null)[]): (Uint8Array | null)[] {
  const encoded = new Map<string | null, Uint8Array | null>([[null, null]])
  let free = new Uint8Array()
  return texts.map((text) => {
    if (text !== null && !encoded.has(text)) {
      const mostBytes = 3 * text.length
      if (free.length < mostBytes) free = new Uint8Array(Math.max(mostBytes, ENCODING_BLOCK_BYTES))
      const { written } = encoder.encodeInto(text, free)
      encoded.set(text, free.subarray(0, written))
      free = free.subarray(written)
    }
    return encoded.get(text) as Uint8Array | null
  })
}

function describe({ name, kind, values }: LightColumn): Column {
  const empty = values.every((value) => value === null)
  const mayBeNumber = (value: unknown): boolean => value === null || /^-?\d+(\.\d+)?$/.test(value as string)
  return { name, kind, empty, numeric: kind === 'text' && !empty && values.every(mayBeNumber) }
}

function previewCell(value: unknown): Cell {
  if (value instanceof Date)
    return value
      .toISOString()
      .replace('T', ' ')
      .replace(/(\.000)?Z$/, '')
  return typeof value === 'string' ? value.slice(0, CELL_CHARACTERS) : (value as Cell)
}
