import { mkdir, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { sum } from '../../scripts/sample/arrays.ts'
import { describeSet, type BenchSet, type WrittenShard } from './bench-set.ts'
import { textBytes, type Row } from './columns.ts'
import type { Plan, PlansByConfig } from './plans.ts'
import { playRow } from './row.ts'
import { writeShard, type Layout } from './shard.ts'
import type { TextPool } from './text-pool.ts'

const SHARD_BYTES = 500_000_000
const ROW_GROUP_BYTES = 100_000_000
// Only tiny traces reach these, and then make as many shards and row groups as the full set has.
const MAX_SHARD_ROWS = 4450
const MAX_ROW_GROUP_ROWS = 880

export async function writeSet(
  folder: string,
  plans: PlansByConfig,
  layout: Layout,
  pool: TextPool,
): Promise<BenchSet> {
  const shards: WrittenShard[] = []
  for (const [config, configPlans] of Object.entries(plans)) {
    await rm(join(folder, config), { recursive: true, force: true })
    await mkdir(join(folder, config), { recursive: true })
    let number = 0
    for (const rows of playShards(configPlans, pool)) {
      const shard = describeShard(`${config}/train-${String(number++).padStart(5, '0')}.parquet`, rows)
      await writeShard(join(folder, shard.path), rows, shard.rowGroupSize, layout)
      shards.push(shard)
      // The native codec's buffers are freed only on a turn of the event loop.
      await setImmediate()
      console.log(`Wrote synthetic ${basename(folder)}/${shard.path}: ${rows.length} rows`)
    }
  }
  const hasGiant = plans.eval_episodes.some(({ size }) => size === 'giant')
  return describeSet(folder, shards, hasGiant)
}

function* playShards(plans: Plan[], pool: TextPool): Generator<Row[]> {
  let rows: Row[] = []
  let bytes = 0
  for (const [index, plan] of plans.entries()) {
    const row = playRow(plan, index, pool)
    rows.push(row)
    bytes += textBytes(row)
    if (bytes >= SHARD_BYTES || rows.length === MAX_SHARD_ROWS || index === plans.length - 1) {
      yield rows
      rows = []
      bytes = 0
    }
  }
}

function describeShard(path: string, rows: Row[]): WrittenShard {
  // Like `datasets`, give every row group the same row count, from the shard's mean row.
  const rowsThatFit = Math.floor((rows.length * ROW_GROUP_BYTES) / sum(rows.map(textBytes)))
  return {
    path,
    rowGroupSize: Math.max(1, Math.min(rowsThatFit, rows.length, MAX_ROW_GROUP_ROWS)),
    episodes: rows.map(({ id, n_turns, n_submissions, trace }, row) => ({
      id,
      path,
      row,
      turns: n_turns,
      submissions: n_submissions,
      traceBytes: trace.length,
    })),
  }
}
