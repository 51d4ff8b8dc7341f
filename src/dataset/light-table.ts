import { episodeId, type IndexOptions } from '../formats/adapter.ts'
import { guessRoles } from '../formats/guess-roles.ts'
import { lightFields, readLightColumns, type LightColumn } from '../formats/light-columns.ts'
import { recognise } from '../formats/registry.ts'
import { scoresOfText } from '../formats/score-text.ts'
import { uniqueNamer } from '../lib/unique-names.ts'
import type { Trouble } from '../lib/user-error.ts'
import { ID_COLUMN, KEY_COLUMN, ROW_COLUMN, type Batch, type Roles, type RowTable } from '../table/table.ts'

/** What the table shows of one file. */
export interface LightTable {
  columns: LightColumn[]
  ids: string[]
  /** Absent for a table that holds no episodes. */
  format?: string
  roles: Roles
  featured?: string[]
  cellFaults: Trouble[]
  /** Of episodes in Parquet. */
  batches?: Batch[]
}

export async function lightTableOf(table: RowTable, options: IndexOptions): Promise<LightTable> {
  const reader = await recognise(table)
  const light = await (reader ? reader.index(options) : readLightColumns(table, lightFields(table)))
  const storedIds = light.find(({ name }) => name === reader?.roles.id)?.values
  const ids = Array.from({ length: table.rowCount }, (_, row) => episodeId(table, row, storedIds?.[row]))

  const uniqueName = uniqueNamer([KEY_COLUMN, ROW_COLUMN, ID_COLUMN])
  const columns = light.map((column) => ({
    ...column,
    name: uniqueName(column.name.replaceAll('\0', '') || 'unnamed'),
  }))
  const roles = { ...(reader?.roles ?? (await guessRoles(columns, table))) }
  const textScore = columns.findIndex(({ name, kind }) => name === roles.score && kind === 'text')
  const scores = textScore < 0 ? undefined : scoresOfText(table.name, columns[textScore]!)
  if (scores) columns[textScore] = scores.column
  if (reader && !storedIds) {
    roles.id = uniqueName(light.some(({ name }) => name.toLowerCase() === 'id') ? 'episode' : 'id')
    columns.unshift({ name: roles.id, kind: 'text', values: ids })
  }
  return {
    columns,
    ids,
    format: reader?.format,
    roles,
    featured: reader?.featured,
    cellFaults: scores?.faults ?? [],
    batches: reader && table.batches?.(reader.loadedFields),
  }
}
