import { create } from 'zustand'
import { troubleOf, type Trouble } from '../../lib/user-error.ts'
import type { Outline } from '../../model/outline.ts'
import type { Place } from '../../model/table.ts'
import type { Link } from '../../url/link.ts'
import { currentDataset } from '../dataset/current-dataset.ts'
import { useDataset } from '../dataset/dataset-store.ts'
import { queryClient } from '../queries/query-client.ts'
import { OpenRow } from './open-row.ts'

/** The row that the link names, as far as it has been read. */
export interface RowState {
  row?: OpenRow
  id?: string
  /** Known once the row has been found. */
  key?: number
  place?: Place
  outline?: Outline
  trouble?: Trouble
}

type Wanted = Pick<Link, 'episode' | 'place'>

export const useOpenRow = create<RowState>(() => ({}))

let wanted: Wanted = {}
let datasetSerial = 0

/** Makes the open row the one that the link names. */
export function followEpisode({ episode, place }: Wanted): void {
  const { serial } = useDataset.getState()
  const isHere = (known: Place | undefined): boolean => known?.path === place?.path && known?.row === place?.row
  const isSame =
    serial === datasetSerial &&
    episode === wanted.episode &&
    (isHere(wanted.place) || (place && isHere(useOpenRow.getState().place)))
  wanted = { episode, place }
  datasetSerial = serial
  if (!isSame) reopenRow()
}

export function reopenRow(): void {
  const previous = useOpenRow.getState().row
  previous?.close()
  const { episode: id, place } = wanted
  const dataset = currentDataset()
  const row = dataset && (id !== undefined || place) ? new OpenRow(dataset) : undefined
  useOpenRow.setState({ row, id }, true)
  if (previous) queryClient.removeQueries({ queryKey: ['row', previous.job] })
  if (row) void read(row, id, place)
}

async function read(row: OpenRow, id: string | undefined, hint: Place | undefined): Promise<void> {
  const update = (change: RowState): void => {
    if (useOpenRow.getState().row === row) useOpenRow.setState(change)
  }
  try {
    update(await row.attach(id, hint))
    if (id !== undefined) update({ outline: await row.outline() })
  } catch (error) {
    update({ trouble: troubleOf(error) })
  }
}
