import { create } from 'zustand'
import type { Trouble } from '../../lib/user-error.ts'
import type { Subset } from '../../table/subset.ts'
import type { Faults } from '../../dataset/open-unit.ts'
import type { LocalName } from '../../url/local-source.ts'
import type { FileInfo, TablePlan, TableRow } from '../../dataset/tables.ts'
import type { Derived } from '../../db/overlays.ts'
import type { Slim } from '../../dataset/slim.ts'

export type ShardFacts = Pick<Slim, 'isParquet' | 'tag' | 'batches' | 'contentKey'> & { file: number; size?: number }

export interface Table extends Omit<TablePlan, 'shards'> {
  /** The dataset's. */
  serial: number
  /** Changes whenever DuckDB's copy does. Undefined while DuckDB has none, and only the preview can be shown. */
  revision?: number
  preview: TableRow[]
  derived: Derived
  shards: ShardFacts[]
  /** Changes with the values of the columns that Rollscope adds. */
  overlayRevision: number
}

export interface FileState extends FileInfo {
  isRead: boolean
  trouble?: Trouble
  faults?: Faults
}

export interface DatasetState {
  /** Changes with the dataset. */
  serial: number
  phase: 'listing' | 'indexing' | 'settled'
  title: string
  synthetic: boolean
  files: FileState[]
  subsets: Subset[]
  commit?: string
  tables: Table[]
  bytesRead: number
  /** Sources that could not be listed. */
  troubles: Trouble[]
  /** Nothing can be shown. */
  failure?: Trouble
  /** The link names local files that this tab hasn't been given. */
  wanted?: LocalName
}

export function initialDataset(serial: number): DatasetState {
  return {
    serial,
    phase: 'listing',
    title: '',
    synthetic: false,
    files: [],
    subsets: [],
    tables: [],
    bytesRead: 0,
    troubles: [],
  }
}

export const useDataset = create<DatasetState>(() => initialDataset(0))

/** The named table, or else the first: the episodes, where there are any. */
export function tableNamed({ tables, phase }: DatasetState, name: string | undefined): Table | undefined {
  if (name !== undefined) return tables.find((table) => table.name === name)
  // A small side table often arrives first, and must not pass for the dataset.
  const [first] = tables
  return first && (first.format !== undefined || phase === 'settled' || first.rowCount > 10_000) ? first : undefined
}

/** Whether counts and charts leave out files, or whole sources, that belong to the dataset. */
export function isPartial({ files, troubles }: DatasetState): boolean {
  return troubles.length > 0 || files.some((file) => !file.isRead || file.faults?.count)
}
