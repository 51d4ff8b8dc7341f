import type { Database } from '../../db/database.ts'
import { formatCount, plural } from '../../lib/format.ts'
import { sentencesOf, troubleOf, UserError } from '../../lib/user-error.ts'
import { describeFilter, filterFault, type Filter, type Selection } from '../../table/filter.ts'
import type { Records } from '../../table/records.ts'
import type { OpenUnit } from '../../dataset/open-unit.ts'
import { directAccess, readUnits } from '../../dataset/read-units.ts'
import { slimDown, type IndexedSlim } from '../../dataset/slim.ts'
import { storedRecords } from '../../dataset/stored-records.ts'
import { planTables, type Shard } from '../../dataset/tables.ts'
import type { Unit } from '../../dataset/units.ts'
import { planScan } from '../../dataset/scan/plan.ts'
import { runJob, type JobSource, type Piece, type Visitor } from '../../dataset/scan/job.ts'
import { listRemote } from '../../io/list-remote.ts'
import { holdsNoData, type Listing } from '../../io/listing.ts'
import { derivedOverlay } from '../../db/overlays.ts'
import type { ScoredRelation } from '../../db/runs.ts'
import { TableLoader } from '../../db/table-loader.ts'
import { columnNamed } from '../../db/where.ts'
import { DEFAULT_HUB } from '../../url/link.ts'
import { listDisk } from '../disk-dataset.ts'
import { findFiles } from '../disk-files.ts'
import { isRemote } from '../remote.ts'
import { progress, readingProgress, warn } from '../terminal.ts'
import { startDatabase } from './database.ts'

export interface SourceOptions {
  filter: Filter[]
}

interface OpenShard extends Shard {
  slim: IndexedSlim
  unit: Unit
  records(): Promise<Records>
}

/** A dataset's episodes, listed and ready to be scanned. */
export interface Episodes {
  database: Database
  table: ScoredRelation
  selection: Selection
  scan<Result, Extra>(keys: Iterable<number>, visitor: Visitor<Result, Extra>): AsyncIterable<Piece<Result, Extra>>
}

/** What can't be read is named, and makes the exit code 2. */
function leaveOut(what: string): void {
  warn(`Left out: ${what}`)
  process.exitCode = 2
}

async function listAll(sources: string[]): Promise<Listing[]> {
  const remote = sources.filter(isRemote)
  const local = sources.filter((source) => !remote.includes(source))
  const hub = {
    origin: new URL(process.env.HF_ENDPOINT || DEFAULT_HUB).origin,
    token: process.env.HF_TOKEN || undefined,
  }
  const context = { signal: new AbortController().signal, background: false, onBytes: () => {} }
  return [
    ...(local.length > 0 ? [await listDisk(await findFiles(local))] : []),
    ...(remote.length > 0 ? [await listRemote(remote, { base: 'file:///', hub, context })] : []),
  ]
}

export async function openEpisodes(sources: string[], { filter: filters }: SourceOptions): Promise<Episodes> {
  const listings = await listAll(sources)
  for (const trouble of listings.flatMap(({ troubles }) => troubles)) leaveOut(sentencesOf(trouble))
  const shards: OpenShard[] = []
  for await (const read of readUnits(
    listings.flatMap(({ files }) => files),
    readingProgress(),
  )) {
    try {
      if ('error' in read) throw read.error
      const { unit, opened, reopen } = read
      const slim = await slimDown(opened, { skim: false })
      for (const fault of slim.faults.first) leaveOut(sentencesOf(fault))
      shards.push({
        ...unit,
        unit,
        slim,
        file: shards.length,
        records: recordSource(
          slim.rowCount > 1 && opened.index?.records.readStored ? opened.index.records : undefined,
          reopen,
        ),
      })
    } catch (error) {
      leaveOut(sentencesOf(troubleOf(error)))
    }
  }
  const [plan] = planTables(shards, Object.assign({}, ...listings.map(({ roles }) => roles)))
  if (plan?.format === undefined)
    throw new UserError(`${sources.join(', ')} holds no episodes.`, holdsNoData('').trouble.remedy)

  const database = await startDatabase()
  const loader = new TableLoader({ execute: async (...args) => database.execute(...args) })
  const derived = derivedOverlay(plan)
  await loader.load([plan])
  await loader.overlay(plan.name, derived)
  const table = { ...plan, columns: [...plan.columns, ...derived.columns] }
  for (const filter of filters) {
    const fault = filterFault(filter, columnNamed(table, filter.column))
    if (fault)
      throw new UserError(
        `The filter ${describeFilter(filter)} can't be applied. ${fault}`,
        `The columns are: ${table.columns.map(({ name }) => name).join(', ')}.`,
      )
  }
  return { database, table, selection: { filters, text: '' }, scan: (keys, visitor) => scan(shards, keys, visitor) }
}

/** Records that were parsed whole are read again when their turn comes, and not kept meanwhile. */
function recordSource(kept: Records | undefined, reopen: () => Promise<OpenUnit>): OpenShard['records'] {
  return async () => kept ?? (await reopen()).index!.records
}

async function* scan<Result, Extra>(
  shards: OpenShard[],
  keys: Iterable<number>,
  visitor: Visitor<Result, Extra>,
): AsyncIterable<Piece<Result, Extra>> {
  const plan = planScan(
    shards.map(({ file, size, slim }) => ({ file, size, batches: slim.batches })),
    keys,
  )
  let done = 0
  for (const job of plan.jobs) {
    const { path, unit, slim, records } = shards[job.file]!
    const end = done + job.rows.length
    try {
      const stored = slim.records && storedRecords(await records(), slim.records, job.rows)
      const bytes = stored ? undefined : await directAccess()(unit)
      const source: JobSource = {
        open: async () => ({ ids: job.rows.map((row) => slim.ids[row]!), size: bytes?.size }),
        read: (start, stop) => bytes!.read(start, stop),
        nextRecord: async () => (await stored!.next()).value,
      }
      for await (const piece of runJob(path, job, source, visitor)) {
        for (const { id, reason } of piece.failures) leaveOut(`${id}. ${reason}`)
        progress(
          `Read ${formatCount((done += piece.rows.length + piece.failures.length))} of ${plural(plan.episodes, 'episode')}`,
        )
        yield piece
      }
    } catch (error) {
      leaveOut(`${plural(end - done, 'episode')} of ${path}. ${sentencesOf(troubleOf(error))}`)
      done = end
    }
  }
}
