import { useDataset } from '../data/dataset/dataset-store.ts'
import { letEngineStart } from '../data/engine-instance.ts'
import { useOpenRow } from '../data/episode/row-store.ts'

/** On a slow link DuckDB's download is the longer wait, so it can't be put off for long. */
const LONGEST_DELAY_MS = { table: 1000, episode: 2500 }
const FIRST_PAINT_MS = 120

/** The first rows and a linked episode need no engine, and would wait for the CPU if it started before them. */
export function startEngineWhenFree(): void {
  if (useOpenRow.getState().row) {
    setTimeout(letEngineStart, LONGEST_DELAY_MS.episode)
    useOpenRow.subscribe(({ row, place, trouble }) => (!row || place || trouble) && letEngineStart())
    return
  }
  setTimeout(letEngineStart, LONGEST_DELAY_MS.table)
  const unsubscribe = useDataset.subscribe(({ tables }) => {
    if (tables.length === 0) return
    unsubscribe()
    setTimeout(letEngineStart, FIRST_PAINT_MS)
  })
}
