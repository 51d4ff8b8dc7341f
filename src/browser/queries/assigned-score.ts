import { useQuery } from '@tanstack/react-query'
import { tableNamed } from '../../dataset/state.ts'
import { asNumber } from '../../lib/loose.ts'
import { windowQuery } from '../../db/rows.ts'
import { columnNamed } from '../../db/where.ts'
import { useDataset } from '../dataset/current-dataset.ts'
import { engine } from '../engine/instance.ts'

/** The episode's own score, unless a link or a manifest has made another column the score. */
export function useAssignedScore(key: number, own: number | null | undefined): number | null | undefined {
  const table = useDataset((dataset) => tableNamed(dataset, undefined))
  const isAssigned = table !== undefined && table.roles.score !== table.recognised.score
  const column = isAssigned ? columnNamed(table, table.roles.score) : undefined
  const { data } = useQuery({
    queryKey: ['score', table?.revision, key, column?.name],
    enabled: column !== undefined && table?.revision !== undefined,
    queryFn: async () => {
      const cell = (await engine.rows(windowQuery(table!, [key], [column!])))[0]?.[2]
      return asNumber(typeof cell === 'boolean' ? Number(cell) : cell) ?? null
    },
  })
  return isAssigned ? data : own
}
