import { splitKey, type Batch } from '../../table/table.ts'

export interface ScannedFile {
  file: number
  size?: number
  batches: Batch[]
}

/** Rows of one batch. */
export interface Job {
  file: number
  /** Rising. */
  rows: number[]
  /** Set if the whole batch is read: its first row. */
  batchStart?: number
  /** The batch's decoded size, where it may have to be held all at once for want of a page index. */
  heldBytes: number
  storedBytes: number
  decodedBytes: number
}

export interface ScanPlan {
  jobs: Job[]
  episodes: number
  storedBytes: number
  decodedBytes: number
}

/** A request has a cost of its own, so rows are read one by one only where that spares most of their batch. */
const WORTH_PICKING = 0.4

export function planScan(files: ScannedFile[], keys: Iterable<number>): ScanPlan {
  const byNumber = new Map(files.map((file) => [file.file, file]))
  const picked = new Map<Batch, { file: ScannedFile; rows: number[] }>()
  for (const key of Float64Array.from(keys).toSorted()) {
    const { file: number, row } = splitKey(key)
    const file = byNumber.get(number)
    const batch = file?.batches.findLast(({ first }) => first <= row)
    if (batch) (picked.get(batch) ?? picked.set(batch, { file: file!, rows: [] }).get(batch)!).rows.push(row)
  }
  const jobs = [...picked].map(([batch, { file, rows }]): Job => {
    const whole = batch.storedBytes ?? file.size ?? batch.decodedBytes
    const apart = (batch.rowBytes ?? Infinity) * rows.length
    const heldBytes = (batch.rowBytes ?? whole) < whole / 2 ? 0 : batch.decodedBytes
    const job = { file: file.file, rows, heldBytes, decodedBytes: (batch.decodedBytes * rows.length) / batch.count }
    return apart < WORTH_PICKING * whole
      ? { ...job, storedBytes: apart }
      : { ...job, storedBytes: whole, batchStart: batch.first }
  })
  const total = (name: 'storedBytes' | 'decodedBytes'): number => jobs.reduce((sum, job) => sum + job[name], 0)
  return {
    jobs,
    episodes: jobs.reduce((sum, { rows }) => sum + rows.length, 0),
    storedBytes: total('storedBytes'),
    decodedBytes: total('decodedBytes'),
  }
}
