import { useDataset } from '../browser/dataset/current-dataset.ts'
import { letEngineStart } from '../browser/engine/instance.ts'
import { useOpenRow } from '../browser/episode/row-store.ts'

/** On a slow link DuckDB's download is the longer wait, so it can't be put off for long. */
const LONGEST_DELAY_MS = { table: 1000, episode: 2500 }
const FIRST_PAINT_MS = 120
const REPLAY_PAINT_MS = 250
/** From finding an episode to showing it. A larger one is waiting for the network, so the cores are free. */
const ORDINARY_EPISODE_MS = 600

/** The first rows and a linked episode need no engine, and would wait for the CPU if it started before them. */
export function startEngineWhenFree(): void {
  if (useOpenRow.getState().row) {
    setTimeout(letEngineStart, LONGEST_DELAY_MS.episode)
    useOpenRow.subscribe(({ row, place, outline, trouble }) => {
      if (!row || trouble) letEngineStart()
      else if (place) setTimeout(letEngineStart, outline ? REPLAY_PAINT_MS : ORDINARY_EPISODE_MS)
    })
    return
  }
  setTimeout(letEngineStart, LONGEST_DELAY_MS.table)
  const unsubscribe = useDataset.subscribe(({ tables }) => {
    if (tables.length === 0) return
    unsubscribe()
    setTimeout(letEngineStart, FIRST_PAINT_MS)
  })
}
