import type { JsonObject } from '../lib/json.ts'
import type { Trouble } from '../lib/user-error.ts'
import type { Episode } from '../episode/episode.ts'
import type { Archive, Folder, Records } from '../table/records.ts'
import type { Roles, RowTable } from '../table/table.ts'
import type { LightColumn } from './light-columns.ts'

/** A format. Only `recognise` is needed where episodes are stored one a row. */
export interface Adapter {
  /** Looks at the content, never the name. Gives a reader for this table if it is in this format. */
  recognise(table: RowTable): Promise<EpisodeReader | undefined>
  /** Table columns worked out from one record of JSON, if it is in this format. */
  digest?(record: JsonObject): JsonObject | undefined
  /** Makes rows of a JSON or ZIP file that holds its episodes in another shape, or needs its neighbours. */
  unpack?(packed: Packed, folder: Folder): Promise<Unpacked | undefined>
  /** Finds the episodes that are whole folders. Their files are not opened on their own. */
  gather?(folder: Folder): Promise<Gathered[]>
}

export type Packed = { path: string } & ({ table: RowTable; archive?: never } | { archive: Archive; table?: never })

export interface Unpacked {
  records: Records
  /** Other files that these episodes took in, and that are no episodes of their own. */
  claims?: string[]
  /** Of those other files. */
  faults?: Trouble[]
  /** It looked at no other file, so the same bytes always give the same rows. */
  isSelfContained?: boolean
}

export interface Gathered {
  /** Where the episode lies, with its closing slash. */
  folder: string
  /** The file that stands for it in links. */
  path: string
  /** The files that it reads. */
  members: string[]
  unpack(): Promise<Unpacked>
}

export interface IndexOptions {
  /** The dataset is small enough that reading its heavy columns for a summary is worth it. */
  skim: boolean
}

/** One file of episodes. */
export interface EpisodeReader {
  format: string
  roles: Roles
  /** The columns that the table shows at first, in order. Absent: all of them. */
  featured?: string[]
  /** The stored columns that `toEpisode` needs. */
  loadedFields: string[]
  /** A light row for each episode, as columns. */
  index(options: IndexOptions): Promise<LightColumn[]>
  toEpisode(record: JsonObject, row: number): Episode | Promise<Episode>
}

export async function loadEpisode(table: RowTable, reader: EpisodeReader, row: number): Promise<Episode> {
  return reader.toEpisode(await table.readRow(row, reader.loadedFields), row)
}

/** A row without an id of its own gets one that is the same wherever its file lies, and differs if the file changes. */
export function episodeId(table: RowTable, row: number, stored: unknown): string {
  return stored == null || stored === '' ? `${table.tag}-${row + 1}` : String(stored)
}

export function fieldNames(table: RowTable): string[] {
  return table.fields.map((field) => field.name)
}
