import type { JsonObject } from '../lib/json.ts'
import { locatorOf, tableOfRecord } from '../table/record-table.ts'
import type { Records } from '../table/records.ts'
import type { Field, RowTable } from '../table/table.ts'
import { recordOf } from '../containers/text/json-records.ts'
import { decodeJson } from '../containers/text/utf8.ts'

/** A row of a file that isn't Parquet, on its way to the worker that parses it: its JSON as stored, or the record. */
export interface StoredRecord {
  content: Uint8Array | JsonObject
  fields: Field[]
}

/** `rows` must rise. Bytes are copies, and may be transferred. */
export async function* storedRecords(
  records: Records,
  { locators, fields }: { locators: number[]; fields: Field[] },
  rows: number[],
): AsyncGenerator<StoredRecord> {
  const all = rows.map((row) => locatorOf(locators, row))
  if (records.readStored) for await (const bytes of records.readStored(all)) yield { content: bytes.slice(), fields }
  else for (const at of all) yield { content: await records.read(at), fields }
}

export function tableOfStored(name: string, { content, fields }: StoredRecord): RowTable {
  return tableOfRecord(name, content instanceof Uint8Array ? recordOf(decodeJson(name, content)) : content, fields)
}
