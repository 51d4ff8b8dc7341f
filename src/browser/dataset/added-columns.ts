import { uniqueNamer } from '../../lib/unique-names.ts'
import { KEY_COLUMN, type Column } from '../../table/table.ts'
import { overlayOfFile } from '../../db/overlays.ts'
import { withFileWorker } from '../files/files.ts'
import { currentDataset } from './current-dataset.ts'
import { useDataset, type Table } from './dataset-store.ts'

/** Gives the names that added columns get, where the data's own don't have them already. */
export function namerFor({ columns }: Table): (wanted: string) => string {
  return uniqueNamer(columns.flatMap(({ name, added }) => (added ? [] : name)))
}

let writing: Promise<unknown> = Promise.resolve()

/** Puts columns on the main table. Rows that aren't among `keys` get missing values. */
export function addColumns(
  table: Table,
  source: string,
  keys: number[],
  columns: (Column & { values: unknown[] })[],
): Promise<void> {
  const write = async (): Promise<void> => {
    const parquet = await withFileWorker((api) =>
      api.parquetOf([{ name: KEY_COLUMN, kind: 'number', values: keys }, ...columns]),
    )
    const described = columns.map(({ values: _values, ...column }) => column)
    if (useDataset.getState().serial === table.serial)
      await currentDataset()?.setOverlay(source, overlayOfFile(table.name, described, parquet))
  }
  // In the order asked for, so that the latest values stand.
  const written = writing.then(write)
  writing = written.catch(() => {})
  return written
}

/** Calls `reset` whenever another dataset is opened. */
export function onNewDataset(reset: () => void): void {
  useDataset.subscribe(({ serial }, previous) => serial !== previous.serial && reset())
}
