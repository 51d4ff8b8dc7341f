import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { Table } from '../dataset/dataset-store.ts'

/** A query of one table. While it runs again, for a new filter or more shards, the last answer stays on screen. */
export function useTableQuery<T>(
  table: Table,
  key: unknown[],
  run: (signal: AbortSignal) => Promise<T>,
): UseQueryResult<T> {
  return useQuery<T>({
    queryKey: ['table', table.revision, table.name, ...key],
    queryFn: ({ signal }) => run(signal),
    enabled: table.revision !== undefined,
    placeholderData: (previous) => previous,
  })
}
