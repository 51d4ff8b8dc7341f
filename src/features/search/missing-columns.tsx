import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Table } from '../../browser/dataset/dataset-store.ts'
import { measure, measuresScan, restoreMeasures, useMeasures } from '../../browser/scan/measures.ts'
import { isUnderWay } from '../../browser/scan/scan.ts'
import { restoreSearch, resultsOf, search, searchScan, useSearch } from '../../browser/scan/searches.ts'
import { costOf, ScanProgress } from '../../charts/scan-progress.tsx'
import { sentencesOf } from '../../lib/user-error.ts'
import { queryOfColumn } from '../../episode/find.ts'
import { Notice } from '../../ui/messages.tsx'
import { useScope } from './scope.ts'

/** A link can use a column that only a scan gives. It is offered, never begun, since it may read gigabytes. */
export default function MissingColumn({ table, name }: { table: Table; name: string }): ReactNode {
  const query = queryOfColumn(name)
  const keys = useScope(table, true)
  const measures = useMeasures()
  const searchTrouble = useSearch((state) => state.trouble)
  const scan = query ? searchScan : measuresScan
  const isBusy = scan.useState(isUnderWay)
  const { isPending } = useQuery({
    queryKey: ['restore column', table.serial, name],
    queryFn: () => (query ? restoreSearch(table, query) : restoreMeasures(table)).then(() => true),
  })
  if (isPending || !keys) return null
  const plan = (query ? resultsOf(query) : measures.results).plan(table, keys)
  if (plan.episodes === 0) return null
  const trouble = query ? searchTrouble : measures.trouble
  const start = (): void => void (query ? search(table, query, keys) : measure(table, keys))
  return (
    <Notice
      action={isBusy ? <ScanProgress scan={scan} /> : <button onClick={start}>{query ? 'Search' : 'Scan'}</button>}
    >
      This view uses <span className="mono">{name}</span>, which comes from the traces. To get it, Rollscope will read{' '}
      {costOf(plan)}. {trouble && sentencesOf(trouble)}
    </Notice>
  )
}
