import { create } from 'zustand'
import { troubleOf, type Trouble } from '../../lib/user-error.ts'
import { MEASURE_COLUMNS } from '../../analysis/measure-columns.ts'
import { addColumns, namerFor, onNewDataset } from '../dataset/added-columns.ts'
import type { Table } from '../dataset/dataset-store.ts'
import { ScanResults } from './scan-results.ts'
import { Scan } from './scan.ts'

export interface MeasuresState {
  results: ScanResults<{ kind: 'measures' }>
  /** The episodes that the table has measures for. */
  measured: number
  trouble?: Trouble
}

const SHOWN_AT_FIRST = ['repeated_submissions', 'failed_commands', 'reasoning_share']

const fresh = (): MeasuresState => ({ results: new ScanResults({ kind: 'measures' }), measured: 0 })

export const measuresScan = new Scan()
export const useMeasures = create<MeasuresState>(fresh)

onNewDataset(() => {
  measuresScan.reset()
  useMeasures.setState(fresh(), true)
})

export function measure(table: Table, keys: Iterable<number>): Promise<void> {
  return publishAfter(table, (results) => results.complete(measuresScan, table, keys))
}

export function restoreMeasures(table: Table): Promise<void> {
  return publishAfter(table, (results) => results.restore(table))
}

async function publishAfter(
  table: Table,
  gather: (results: MeasuresState['results']) => Promise<unknown>,
): Promise<void> {
  const { results } = useMeasures.getState()
  const update = (change: Partial<MeasuresState>): void => {
    if (useMeasures.getState().results === results) useMeasures.setState(change)
  }
  try {
    await gather(results)
    const { byKey } = results
    if (byKey.size === 0) return
    const [rows, nameOf] = [[...byKey.values()], namerFor(table)]
    const names = new Map(MEASURE_COLUMNS.map(({ name }) => [name, nameOf(name)]))
    const columns = MEASURE_COLUMNS.map(({ name, kind }, index) => ({
      name: names.get(name)!,
      kind,
      added: SHOWN_AT_FIRST.includes(name) ? ('shown' as const) : ('hidden' as const),
      per: name === 'repeat_rate' ? names.get('submit_attempts') : undefined,
      values: rows.map((row) => row[index] ?? null),
    }))
    await addColumns(
      table,
      'measures',
      [...byKey.keys()],
      columns.filter(({ values }) => values.some((value) => value !== null)),
    )
    update({ measured: rows.length, trouble: undefined })
  } catch (error) {
    update({ trouble: troubleOf(error) })
  }
}
