import { fieldNames, type EpisodeReader } from '../../formats/adapter.ts'
import { recognise } from '../../formats/registry.ts'
import type { JsonObject } from '../../lib/json.ts'
import { sentencesOf, troubleOf, UserError } from '../../lib/user-error.ts'
import type { Episode } from '../../episode/episode.ts'
import type { RowTable } from '../../table/table.ts'
import { tableOfStored, type StoredRecord } from '../stored-records.ts'
import type { Bytes } from '../../io/byte-source.ts'
import { openContainer } from '../../containers/container.ts'
import type { Job } from './plan.ts'

/** Where a job's rows come from: a Parquet file's bytes, or else the records one after another. */
export interface JobSource extends Pick<Bytes, 'read'> {
  open(): Promise<{ ids: string[]; size?: number }>
  nextRecord(): Promise<StoredRecord>
}

export interface ScannedRow {
  episode(): Promise<Episode>
  wholeRecord(): Promise<JsonObject>
}

/** What a scan does with each episode. `drain` gives what it has gathered beside the results since the last time. */
export interface Visitor<Result, Extra> {
  visit(row: ScannedRow): Promise<Result>
  drain(): Extra
}

export interface Failure {
  row: number
  id: string
  reason: string
}

/** Some rows' results. */
export interface Piece<Result, Extra> {
  rows: number[]
  results: Result[]
  failures: Failure[]
  extra: Extra
}

const PIECE_MS = 700

/** A row that can't be read is a failure, and the job goes on. If the file can't be, it throws. */
export async function* runJob<Result, Extra>(
  name: string,
  job: Job,
  source: JobSource,
  visitor: Visitor<Result, Extra>,
): AsyncIterable<Piece<Result, Extra>> {
  const { ids, size } = await source.open()
  const openers =
    size === undefined
      ? fromRecords(name, job, source)
      : fromParquet(name, job, { size, read: (start, end) => source.read(start, end) })
  let piece: Omit<Piece<Result, Extra>, 'extra'> = { rows: [], results: [], failures: [] }
  let [index, due] = [0, performance.now() + PIECE_MS]
  for await (const open of openers) {
    const [row, id] = [job.rows[index]!, ids[index++]!]
    try {
      const { table, reader, record, at } = await open()
      const episode = async (): Promise<Episode> => ({ ...(await reader.toEpisode(record, at)), id })
      piece.results.push(await visitor.visit({ episode, wholeRecord: () => table.readRow(at, fieldNames(table)) }))
      piece.rows.push(row)
    } catch (error) {
      piece.failures.push({ row, id, reason: sentencesOf(troubleOf(error)) })
    }
    if (performance.now() < due && index < ids.length) continue
    yield { ...piece, extra: visitor.drain() }
    piece = { rows: [], results: [], failures: [] }
    due = performance.now() + PIECE_MS
  }
}

type Opener = () => Promise<{ table: RowTable; reader: EpisodeReader; record: JsonObject; at: number }>

async function readerOf(table: RowTable): Promise<EpisodeReader> {
  const reader = await recognise(table)
  if (!reader) throw new UserError(`This row of ${table.name} holds no episode.`, 'Read the raw row.')
  return reader
}

async function* fromRecords(name: string, { rows }: Job, source: JobSource): AsyncIterable<Opener> {
  for (let left = rows.length; left > 0; left--) {
    const stored = await source.nextRecord()
    yield async () => {
      const table = tableOfStored(name, stored)
      return { table, reader: await readerOf(table), record: await table.readRow(0, []), at: 0 }
    }
  }
}

async function* fromParquet(name: string, { rows, batchStart }: Job, bytes: Bytes): AsyncIterable<Opener> {
  const { table } = (await openContainer(name, bytes)) as { table: RowTable }
  const reader = await readerOf(table)
  if (batchStart === undefined) {
    for (const at of rows)
      yield async () => ({ table, reader, at, record: await table.readRow(at, reader.loadedFields) })
    return
  }
  let [row, next] = [batchStart, 0]
  for await (const record of table.scan(reader.loadedFields, batchStart)) {
    const at = row++
    if (at !== rows[next]) continue
    yield async () => ({ table, reader, at, record })
    if (++next === rows.length) return
  }
}
