import { startEngine } from '../engine/engine.ts'
import { useDataset } from './dataset/dataset-store.ts'

/** On a slow link DuckDB's download is the longer wait, so it can't be put off for long. */
const LONGEST_DELAY_MS = 1000
const FIRST_PAINT_MS = 200

/** The first rows need no engine, and would wait for the CPU if it started before them. */
const firstRowsOrDelay = new Promise<void>((resolve) => {
  setTimeout(resolve, LONGEST_DELAY_MS)
  const unsubscribe = useDataset.subscribe(({ tables }) => {
    if (tables.length === 0) return
    unsubscribe()
    setTimeout(resolve, FIRST_PAINT_MS)
  })
})

export const engine = startEngine(firstRowsOrDelay)
