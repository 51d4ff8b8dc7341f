import { create } from 'zustand'
import type { Remote } from '../../lib/rpc.ts'
import { troubleOf, UserError, type Trouble } from '../../lib/user-error.ts'
import { WorkerClient } from '../../lib/worker-client.ts'
import { exportQuery } from '../../db/rows.ts'
import { isPartial, useDataset } from '../dataset/dataset-store.ts'
import { engine } from '../engine/instance.ts'
import type { Result } from '../../db/scratchpad.ts'
import type { SqlApi } from './sql.worker.ts'
import { mentions, sqlTables, type SqlTable } from './sql-tables.ts'

export interface SqlState {
  /** Changes with each run. */
  serial: number
  isRunning: boolean
  result?: Result & { seconds: number; isPartial: boolean }
  trouble?: Trouble
}

export const useSql = create<SqlState>(() => ({ serial: 0, isRunning: false }))

let sandbox: { worker: WorkerClient<SqlApi>; versions: Map<string, unknown> } | undefined

function startSandbox(): NonNullable<typeof sandbox> {
  return (sandbox ??= {
    worker: new WorkerClient<SqlApi>(
      new Worker(new URL('./sql.worker.ts', import.meta.url), { type: 'module' }),
      'runs SQL',
    ),
    versions: new Map(),
  })
}

function endSandbox(): void {
  sandbox?.worker.end(new UserError('The query was cancelled.', ''))
  sandbox = undefined
}

/** DuckDB takes a second to start, which passes while the user is still writing. */
export function warmSql(): void {
  startSandbox()
}

export function cancelSql(): void {
  endSandbox()
}

export function askSql<T>(use: (api: Remote<SqlApi>) => Promise<T>): Promise<T> {
  return startSandbox().worker.call(use)
}

/** Each run finds the dataset's tables as they are, whatever the last one did to them. */
export async function runSql(sql: string): Promise<void> {
  if (useSql.getState().isRunning) return
  const serial = useSql.getState().serial + 1
  useSql.setState({ serial, isRunning: true }, true)
  const finish = (outcome: Partial<SqlState>): void => {
    if (useSql.getState().serial === serial) useSql.setState({ isRunning: false, ...outcome })
  }
  try {
    const before = startSandbox()
    if (await before.worker.call((api) => api.isSpoilt())) endSandbox()
    const { worker, versions } = startSandbox()
    for (const table of sqlTables()) {
      if (versions.get(table.name) === table.version || (table.cost !== undefined && !mentions(sql, table.name)))
        continue
      await provide(worker, table)
      versions.set(table.name, table.version)
    }
    const began = performance.now()
    const result = await worker.call((api) => api.run(sql))
    finish({
      result: { ...result, seconds: (performance.now() - began) / 1000, isPartial: isPartial(useDataset.getState()) },
    })
  } catch (error) {
    if (sandbox && !sandbox.worker.isIdle) endSandbox()
    finish({ trouble: troubleOf(error) })
  }
}

async function provide(worker: WorkerClient<SqlApi>, table: SqlTable): Promise<void> {
  if (table.files) {
    const files = await table.files()
    return worker.call((api) => api.addView(table.name, files, table.columns.length === 0))
  }
  const parquet = await engine.parquet(exportQuery(table, { filters: [], text: '' }))
  return worker.call((api) => api.addTable(table.name, parquet))
}

useDataset.subscribe(({ serial }, previous) => {
  if (serial === previous.serial) return
  endSandbox()
  useSql.setState({ serial: useSql.getState().serial + 1, isRunning: false }, true)
})
