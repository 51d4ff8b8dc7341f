import { formatBytes, formatCount, plural } from '../../lib/format.ts'
import { uniqueNamer } from '../../lib/unique-names.ts'
import { UserError } from '../../lib/user-error.ts'
import type { DirectFile } from '../../io/byte-source.ts'
import type { Relation } from '../../db/where.ts'
import { currentDataset } from '../dataset/current-dataset.ts'
import { useDataset } from '../dataset/dataset-store.ts'
import { SUBMISSION_COLUMNS, TURN_COLUMNS } from '../../analysis/measure-columns.ts'
import { useMeasures } from '../scan/measures.ts'

/** A table that SQL can read. */
export interface SqlTable extends Relation {
  /** Changes with its content. */
  version: unknown
  rowCount?: number
  /** Set on one that is only provided to a query that names it. Not empty: the user should know this first. */
  cost?: string
  /** For one that isn't copied from the page's DuckDB. */
  files?(): Promise<[path: string, file: DirectFile | Uint8Array][]>
}

const SCANNED = [
  ['turns', TURN_COLUMNS],
  ['submissions', SUBMISSION_COLUMNS],
] as const

export function mentions(sql: string, table: string): boolean {
  return sql.toLowerCase().split(/\W+/).includes(table)
}

export function sqlTables(): SqlTable[] {
  const { tables, files, serial } = useDataset.getState()
  const ready = tables.filter(({ revision }) => revision !== undefined)
  const uniqueName = uniqueNamer(ready.map(({ name }) => name))
  const shards =
    ready[0]?.format === undefined ? [] : ready[0].shards.flatMap(({ file, isParquet }) => (isParquet ? file : []))
  const bytes = shards.reduce((sum, file) => sum + (files[file]!.size ?? 0), 0)
  const wholeShards: SqlTable = {
    name: uniqueName('shards'),
    columns: [],
    version: `${serial} ${shards.length}`,
    cost: `The whole shards, traces included. A query that touches a large column may read all ${formatBytes(bytes)}, a piece at a time, and can run out of memory. Search is quicker.`,
    files: async () => {
      const dataset = currentDataset()
      if (!dataset) throw new UserError('The dataset was closed.', '')
      const direct = await dataset.worker.call((api) => api.directFiles(shards))
      return shards.map((file, index) => [files[file]!.path, direct[index]!])
    },
  }
  const { results, measured } = useMeasures.getState()
  const episodes = ready[0]?.rowCount ?? 0
  const scanned = ([name, columns]: readonly ['turns' | 'submissions', SqlTable['columns']]): SqlTable => ({
    name: uniqueName(name),
    columns,
    version: `${serial} ${measured}`,
    cost:
      measured < episodes
        ? `Only ${formatCount(measured)} of the ${plural(episodes, 'episode')} are in ${name}. A scan, under Search, adds the rest.`
        : '',
    files: async () => {
      const pieces = [...results.piecesByFile.values()].flat()
      if (pieces.length === 0)
        throw new UserError(`${name} is filled by a scan of the traces.`, 'Start one under Search.')
      return pieces.map(({ extra }, index) => [`${name}-${index}.parquet`, extra[name]])
    },
  })
  return [
    ...ready.map(({ name, columns, rowCount, revision }) => ({ name, columns, rowCount, version: revision })),
    ...(ready[0]?.format === undefined ? [] : SCANNED.map(scanned)),
    ...(shards.length > 0 ? [wholeShards] : []),
  ]
}
