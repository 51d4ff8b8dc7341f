import type { JsonObject } from '../lib/json.ts'

export type ColumnKind = 'text' | 'integer' | 'number' | 'boolean' | 'time'

/** A column as DuckDB holds it. */
export interface Column {
  name: string
  kind: ColumnKind
  /** Text whose every value is a number, such as a problem id: it sorts and compares as one. */
  numeric?: boolean
  /** It has no value at all, so its kind says nothing about other files' columns of this name. */
  empty?: boolean
}

export type Cell = string | number | bigint | boolean | null

/** A column as its file stores it. */
export interface Field {
  name: string
  kind: ColumnKind | 'binary' | 'nested'
  storedBytes: number
  decodedBytes: number
  /** For a list of records, the records' field names. */
  members: string[]
}

/** A file as an adapter sees it, whatever its container. A row's number is its locator. */
export interface RowTable {
  name: string
  /** Short, and the same for the same content wherever the file lies. */
  tag: string
  rowCount: number
  fields: Field[]
  readColumns(names: string[]): Promise<unknown[][]>
  readRow(row: number, names: string[]): Promise<JsonObject>
  /** Fetches what `readRow` would need, if that is no more than `maxBytes`. */
  prefetchRow(row: number, names: string[], maxBytes: number): Promise<void>
}

export const SINGLE_COLUMN_ROLES = [
  'id',
  'step',
  'problem',
  'score',
  'passed',
  'provisionalScore',
  'bestFinalScore',
  'referenceScore',
  'cost',
  'budget',
  'model',
  'harness',
  'trainedOn',
] as const

/** Which columns mean what. Views go by these, never by a format's own names. */
export interface Roles extends Partial<Record<(typeof SINGLE_COLUMN_ROLES)[number], string>> {
  run?: string[]
  /** The columns that the episodes of one RL group share. */
  group?: string[]
}

/** Where a row lies. */
export interface Place {
  /** The file's path within its dataset. */
  path: string
  row: number
}

/** Columns that Rollscope adds to every table. */
export const KEY_COLUMN = '__key'
export const ROW_COLUMN = '__row'
export const ID_COLUMN = '__id'

/** A row's key is `file * ROWS_PER_KEY + row`: one number that sorts in dataset order. */
export const ROWS_PER_KEY = 2 ** 32

export function rowKey(file: number, row: number): number {
  return file * ROWS_PER_KEY + row
}

export function splitKey(key: number): { file: number; row: number } {
  return { file: Math.floor(key / ROWS_PER_KEY), row: key % ROWS_PER_KEY }
}

export function isNumeric(column: Column): boolean {
  return column.kind === 'integer' || column.kind === 'number' || column.numeric === true
}
