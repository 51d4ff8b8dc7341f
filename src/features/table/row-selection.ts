import { useMemo, useRef } from 'react'
import { useDataset, type Table } from '../../data/dataset/dataset-store.ts'
import type { TableRow } from '../../data/dataset/tables.ts'
import { idOfRow } from '../../data/queries/table-rows.ts'
import { rowKey, splitKey } from '../../model/table.ts'
import { amend, navigate, NO_TURN, useLink } from '../../state/link-store.ts'
import { useShortcut } from '../../state/shortcuts.ts'
import type { Link } from '../../url/link.ts'

export function linkToRow(table: Table, key: number, id: string): Partial<Link> {
  const { file, row } = splitKey(key)
  const place = { path: useDataset.getState().files[file]?.path ?? '', row }
  return { ...NO_TURN, episode: table.format === undefined ? undefined : id, place }
}

/** The open row's position among `keys`, or -1. The arrow keys move it. */
export function useRowSelection(table: Table, keys: Float64Array | undefined, rows: Map<number, TableRow>): number {
  const place = useLink((link) => link.place)
  const file = useDataset(({ files }) => (place ? files.findIndex(({ path }) => path === place.path) : -1))
  const selected = useMemo(
    () => (place && keys && file >= 0 ? keys.indexOf(rowKey(file, place.row)) : -1),
    [keys, file, place],
  )

  // Key presses can outrun a row that has to be fetched.
  const heading = useRef<number>(undefined)
  const move = async (by: number): Promise<void> => {
    const from = heading.current ?? selected
    const target = from < 0 ? 0 : from + by
    const key = keys?.[target]
    if (key === undefined) return
    heading.current = target
    const id = rows.get(key)?.id ?? (await idOfRow(table, key))
    if (heading.current !== target) return
    heading.current = undefined
    ;(place ? amend : navigate)(linkToRow(table, key, id))
  }
  useShortcut('nextEpisode', () => void move(1))
  useShortcut('previousEpisode', () => void move(-1))
  return selected
}
