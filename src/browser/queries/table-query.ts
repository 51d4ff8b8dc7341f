import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { Table } from '../../dataset/state.ts'
import { queryClient } from './query-client.ts'

/** A query of one table. While it runs again, for a new filter or more shards, the last answer stays on screen. */
export function useTableQuery<T>(
  table: Table,
  key: unknown[],
  run: (signal: AbortSignal) => Promise<T>,
): UseQueryResult<T> {
  const query = {
    queryKey: ['table', table.revision, table.name, ...key],
    queryFn: ({ signal }: { signal: AbortSignal }) => run(signal),
  }
  const enabled = table.revision !== undefined
  // Begun during the render rather than after it, so that the two overlap.
  if (enabled && !queryClient.getQueryState(query.queryKey)) void queryClient.prefetchQuery(query)
  return useQuery<T>({
    ...query,
    enabled,
    placeholderData: (previous) => previous,
  })
}
