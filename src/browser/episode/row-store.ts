import { create, type StoreApi, type UseBoundStore } from 'zustand'
import { troubleOf, type Trouble } from '../../lib/user-error.ts'
import type { Outline } from '../../episode/outline.ts'
import type { Place } from '../../table/table.ts'
import { currentDataset } from '../dataset/current-dataset.ts'
import { useDataset } from '../dataset/dataset-store.ts'
import { queryClient } from '../queries/query-client.ts'
import { OpenRow } from './open-row.ts'

/** A row that the link names, as far as it has been read. */
export interface RowState {
  row?: OpenRow
  id?: string
  /** Known once the row has been found. */
  key?: number
  place?: Place
  outline?: Outline
  trouble?: Trouble
}

/** Holds one open row at a time. */
export class RowSlot {
  readonly useState: UseBoundStore<StoreApi<RowState>> = create<RowState>(() => ({}))
  private id: string | undefined
  private hint: Place | undefined
  private datasetSerial = 0

  /** Makes the open row the one that the link names. */
  follow(id: string | undefined, hint: Place | undefined): void {
    const { serial } = useDataset.getState()
    const isHere = (known: Place | undefined): boolean => known?.path === hint?.path && known?.row === hint?.row
    const isSame =
      serial === this.datasetSerial &&
      id === this.id &&
      (isHere(this.hint) || (hint && isHere(this.useState.getState().place)))
    Object.assign(this, { id, hint, datasetSerial: serial })
    if (!isSame) this.reopen()
  }

  readonly reopen = (): void => {
    const previous = this.useState.getState().row
    previous?.close()
    const { id, hint } = this
    const dataset = currentDataset()
    const row = dataset && (id !== undefined || hint) ? new OpenRow(dataset) : undefined
    this.useState.setState({ row, id }, true)
    if (previous) queryClient.removeQueries({ queryKey: ['row', previous.job] })
    if (row) void this.read(row, id, hint)
  }

  private async read(row: OpenRow, id: string | undefined, hint: Place | undefined): Promise<void> {
    const update = (change: RowState): void => {
      if (this.useState.getState().row === row) this.useState.setState(change)
    }
    try {
      update(await row.attach(id, hint))
      if (id !== undefined) update({ outline: await row.outline(id) })
    } catch (error) {
      update({ trouble: troubleOf(error) })
    }
  }
}

export const mainRow = new RowSlot()
/** The episode shown beside the main one. */
export const versusRow = new RowSlot()

export const useOpenRow = mainRow.useState
export const useVersusRow = versusRow.useState
export const reopenRow = mainRow.reopen
