import type { UseQueryResult } from '@tanstack/react-query'
import type { Table } from '../../dataset/state.ts'
import type { Selection } from '../../table/filter.ts'
import type { Column } from '../../table/table.ts'
import {
  binsFor,
  distinctCountQuery,
  extentQuery,
  histogramQuery,
  valueCountsQuery,
  type Bins,
} from '../../db/summaries.ts'
import { engine } from '../engine/instance.ts'
import { queryClient } from './query-client.ts'
import { useTableQuery } from './table-query.ts'

export interface Histogram {
  bins: Bins
  counts: number[]
}

export interface ValueCounts {
  values: { value: string | null; count: number }[]
  distinct: number
}

const HEADER_BINS = 16
const LISTED_VALUES = 100

/** The least and greatest value in the whole table, so that bins and bars keep their scale under a filter. */
export async function fetchExtent(table: Table, column: Column): Promise<[number, number] | null> {
  const sql = extentQuery(table, column)
  const [row] = await queryClient.fetchQuery({
    queryKey: ['extent', table.revision, sql],
    queryFn: () => engine.rows(sql, { background: true }),
  })
  return row![0] === null ? null : (row as [number, number])
}

export function useExtent(table: Table, column: Column | undefined): UseQueryResult<[number, number] | null> {
  return useTableQuery(table, ['extent', column?.name], async () => (column ? fetchExtent(table, column) : null))
}

export function useHistogram(table: Table, selection: Selection, column: Column): UseQueryResult<Histogram | null> {
  return useTableQuery(table, ['histogram', selection, column.name], async (signal) => {
    const extent = await fetchExtent(table, column)
    if (!extent) return null
    const bins = binsFor(...extent, column.kind === 'integer', HEADER_BINS)
    const rows = await engine.rows(histogramQuery(table, selection, column, bins), { signal, background: true })
    const counts = new Map(rows as [number, number][])
    return { bins, counts: Array.from({ length: bins.count }, (_, bin) => counts.get(bin) ?? 0) }
  })
}

export function useDistinctCount(table: Table, selection: Selection, column: Column): UseQueryResult<number> {
  const sql = distinctCountQuery(table, selection, column)
  return useTableQuery(
    table,
    [sql],
    async (signal) => (await engine.rows(sql, { signal, background: true }))[0]![0] as number,
  )
}

export function useValueCounts(
  table: Table,
  selection: Selection,
  column: Column,
  search: string,
): UseQueryResult<ValueCounts> {
  const sql = valueCountsQuery(table, selection, column, search, LISTED_VALUES)
  return useTableQuery(table, [sql], async (signal) => {
    const rows = (await engine.rows(sql, { signal })) as [string | null, number, number][]
    return { values: rows.map(([value, count]) => ({ value, count })), distinct: rows[0]?.[2] ?? 0 }
  })
}
