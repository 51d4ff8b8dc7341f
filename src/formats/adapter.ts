import type { Episode } from '../model/episode.ts'
import type { Roles, RowTable } from '../model/table.ts'
import type { LightColumn } from './light-columns.ts'

export interface Adapter {
  /** Looks at the content, never the name. Gives a reader for this file if it is in this format. */
  recognise(table: RowTable): Promise<EpisodeReader | undefined>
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
  /** The stored columns that `load` reads. */
  loadedFields: string[]
  /** A light row for each episode, as columns. */
  index(options: IndexOptions): Promise<LightColumn[]>
  load(row: number): Promise<Episode>
}

/** A row without an id of its own gets one that is the same wherever its file lies, and differs if the file changes. */
export function episodeId(table: RowTable, row: number, stored: unknown): string {
  return stored == null || stored === '' ? `${table.tag}-${row + 1}` : String(stored)
}
