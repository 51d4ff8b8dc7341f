import { csvLines } from '../lib/csv.ts'
import { toJson } from '../lib/json.ts'
import { bytesOf } from '../io/byte-source.ts'
import { openParquet } from '../containers/parquet/parquet-table.ts'

export type TableFormat = 'csv' | 'jsonl' | 'parquet'

/** DuckDB's Parquet in another format. Its own CSV leaves formulas live, and it has no JSON. */
export async function tableFile(parquet: Uint8Array, format: TableFormat): Promise<Blob> {
  if (format === 'parquet') return new Blob([parquet as BlobPart], { type: 'application/vnd.apache.parquet' })
  const table = await openParquet('the result', bytesOf(parquet))
  const names = table.fields.map(({ name }) => name)
  const lines = format === 'csv' ? [csvLines([names])] : []
  for await (const row of table.scan(names)) {
    lines.push(format === 'csv' ? csvLines([names.map((name) => csvCell(row[name]))]) : `${toJson(row)}\n`)
  }
  return new Blob(lines, { type: format === 'csv' ? 'text/csv' : 'application/jsonl' })
}

function csvCell(value: unknown): unknown {
  return typeof value === 'object' && value !== null && !(value instanceof Date) ? toJson(value) : value
}
