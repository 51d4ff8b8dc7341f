import type { UseQueryResult } from '@tanstack/react-query'
import type { Table } from '../../dataset/state.ts'
import { neighboursQuery } from '../../db/neighbours.ts'
import { engine } from '../engine/instance.ts'
import { useTableQuery } from './table-query.ts'

export type Neighbour = [
  key: number,
  id: string,
  closeness: 0 | 1 | 2,
  run: string | null,
  problem: string | null,
  step: number | null,
  score: number | null,
]

export const MOST_NEIGHBOURS = 200

export function useNeighbours(table: Table, key: number, text: string): UseQueryResult<Neighbour[]> {
  const sql = neighboursQuery(table, key, text, MOST_NEIGHBOURS)
  return useTableQuery(table, [sql], async (signal) => (await engine.rows(sql, { signal })) as Neighbour[])
}
