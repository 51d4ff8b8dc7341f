import type { Table } from '../../dataset/state.ts'
import { useMemo } from 'react'
import { useLink } from '../../state/link-store.ts'
import type { Sort } from '../../table/filter.ts'

/** Sessions come newest first, unless the link says otherwise. */
export function useSort({ roles: { startTime } }: Table): Sort | undefined {
  const chosen = useLink((link) => link.sort)
  return useMemo(
    () => chosen ?? (startTime === undefined ? undefined : { column: startTime, descending: true }),
    [chosen, startTime],
  )
}
