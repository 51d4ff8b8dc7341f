import { ID_COLUMN, KEY_COLUMN, ROW_COLUMN, ROWS_PER_KEY, type Column, type ColumnKind } from '../table/table.ts'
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
  return `${file}.slim.parquet`
}

export function createTableStatement({ name, columns }: Relation): string {
  const definitions = columns.map((column) => `, ${identifier(column.name)} ${SQL_TYPES[column.kind]}`).join('')
  return `CREATE OR REPLACE TABLE ${identifier(name)} (${KEY_COLUMN} BIGINT, ${ID_COLUMN} VARCHAR${definitions})`
}

export function addColumnStatement(table: string, { name, kind }: Column): string {
  return `ALTER TABLE ${identifier(table)} ADD COLUMN IF NOT EXISTS ${identifier(name)} ${SQL_TYPES[kind]}`
}

export function clearColumnsStatement(table: string, columns: Column[]): string {
  return `UPDATE ${identifier(table)} SET ${columns.map(({ name }) => `${identifier(name)} = NULL`).join(', ')}`
}

export function dropTableStatement(name: string): string {
  return `DROP TABLE IF EXISTS ${identifier(name)}`
}

/**
 * Copies slim files that have the same columns into their table. `constants` are columns that come from the listing.
 * One statement for many files is much quicker than one each, and tells them apart by DuckDB's `filename` column.
 */
export function insertStatement(
  table: string,
  files: number[],
  columns: Column[],
  constants: [string, string][],
  aliases: [name: string, source: string][],
): string {
  const stored = [ID_COLUMN, ...columns.filter((column) => !column.empty).map((column) => column.name)].map(identifier)
  const file = files.length > 1 ? "split_part(filename, '.', 1)" : String(files[0])
  const targets = [KEY_COLUMN, ...stored, ...[...constants, ...aliases].map(([name]) => identifier(name))]
  const values = [
    `${file}::BIGINT * ${ROWS_PER_KEY} + ${ROW_COLUMN}`,
    ...stored,
    ...constants.map(([, value]) => literal(value)),
    ...aliases.map(([, source]) => identifier(source)),
  ]
  const source = `read_parquet([${files.map(slimFileName).map(literal).join(', ')}], filename = ${files.length > 1})`
  return `INSERT INTO ${identifier(table)} (${targets.join(', ')}) SELECT ${values.join(', ')} FROM ${source}`
}

export function canInsertTogether(columns: Column[]): boolean {
  return !columns.some(({ name }) => name.toLowerCase() === 'filename')
}
