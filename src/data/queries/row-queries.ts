import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { Remote } from '../../lib/rpc.ts'
import type { TextRef, TurnView } from '../../model/outline.ts'
import type { Excerpt } from '../../model/passage.ts'
import type { OpenRow } from '../episode/open-row.ts'
import type { FieldView, RowSession } from '../episode/row-session.ts'

function useAnswer<T>(
  row: OpenRow,
  key: unknown[],
  ask: (session: Remote<RowSession>) => Promise<T>,
  keepsPrevious = false,
): UseQueryResult<T> {
  return useQuery<T>({
    queryKey: ['row', row.job, ...key],
    queryFn: () => row.ask(ask),
    gcTime: 5000,
    placeholderData: keepsPrevious ? (previous) => previous : undefined,
  })
}

export function useTurn(row: OpenRow, turn: number): UseQueryResult<TurnView> {
  return useAnswer(row, ['turn', turn], (session) => session.turn(turn))
}

/** Null where the episode doesn't hold the code. The last answer stays until the next arrives. */
export function useCode(row: OpenRow, submission: number): UseQueryResult<string | null> {
  return useAnswer(row, ['code', submission], (session) => session.code(submission), true)
}

export function useFields(row: OpenRow): UseQueryResult<FieldView[]> {
  return useAnswer(row, ['fields'], (session) => session.fields())
}

export function useBounds(row: OpenRow, ref: TextRef): UseQueryResult<number[]> {
  return useAnswer(row, ['bounds', ref], (session) => session.bounds(ref))
}

export function useExcerpt(row: OpenRow, ref: TextRef, start: number, end: number): UseQueryResult<Excerpt> {
  return useAnswer(row, ['excerpt', ref, start, end], (session) => session.excerpt(ref, start, end))
}
