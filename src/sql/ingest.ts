import { ID_COLUMN, KEY_COLUMN, ROW_COLUMN, rowKey, type Column, type ColumnKind } from '../model/table.ts'
import { identifier, literal } from './quote.ts'
import type { Relation } from './where.ts'

const SQL_TYPES: Record<ColumnKind, string> = {
  text: 'VARCHAR',
  integer: 'BIGINT',
  number: 'DOUBLE',
  boolean: 'BOOLEAN',
  time: 'TIMESTAMP',
}

export function slimFileName(file: number): string {
  return `slim-${file}.parquet`
}

export function createTableStatement({ name, columns }: Relation): string {
  const definitions = columns.map((column) => `, ${identifier(column.name)} ${SQL_TYPES[column.kind]}`).join('')
  return `CREATE OR REPLACE TABLE ${identifier(name)} (${KEY_COLUMN} BIGINT, ${ID_COLUMN} VARCHAR${definitions})`
}

export function dropTableStatement(name: string): string {
  return `DROP TABLE IF EXISTS ${identifier(name)}`
}

/** Copies one file's slim Parquet into its table. `constants` are columns that come from the listing, not the file. */
export function insertStatement(table: string, file: number, columns: Column[], constants: [string, string][]): string {
  const stored = [ID_COLUMN, ...columns.filter((column) => !column.empty).map((column) => column.name)].map(identifier)
  const targets = [KEY_COLUMN, ...stored, ...constants.map(([name]) => identifier(name))]
  const values = [
    `${rowKey(file, 0)}::BIGINT + ${ROW_COLUMN}`,
    ...stored,
    ...constants.map(([, value]) => literal(value)),
  ]
  return `INSERT INTO ${identifier(table)} (${targets.join(', ')}) SELECT ${values.join(', ')} FROM read_parquet(${literal(slimFileName(file))})`
}
