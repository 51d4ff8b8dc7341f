import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { TableLoader } from '../src/db/table-loader.ts'
import { planTables, type Shard, type TablePlan } from '../src/dataset/tables.ts'
import { readUnits } from '../src/dataset/read-units.ts'
import { slimDown } from '../src/dataset/slim.ts'
import type { Database } from '../src/db/database.ts'
import { startInNode } from '../src/cli/start-in-node.ts'
import { filesOf } from './fixtures.ts'

export function startDatabase(): Promise<Database> {
  return startInNode(readFileSync(createRequire(import.meta.url).resolve('@duckdb/duckdb-wasm/dist/duckdb-eh.wasm')))
}

/** Takes files into DuckDB as the app does, the first alone and the rest together. */
export async function loadFiles(database: Database, files: Record<string, Uint8Array | string>): Promise<TablePlan[]> {
  const loader = new TableLoader({ execute: async (...args) => database.execute(...args) })
  const shards: Shard[] = []
  for await (const read of readUnits(filesOf(files))) {
    if ('error' in read) throw read.error
    shards.push({ path: read.unit.path, file: shards.length, slim: await slimDown(read.opened, { skim: true }) })
    if (shards.length === 1) await loader.load(planTables(shards))
  }
  await loader.load(planTables(shards))
  return planTables(shards)
}
