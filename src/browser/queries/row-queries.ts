import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { Remote } from '../../lib/rpc.ts'
import type { TextRef, TurnView } from '../../episode/outline.ts'
import type { TestResult } from '../../episode/episode.ts'
import type { Chunks, Excerpt, Passage } from '../../episode/passage.ts'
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

export function useDocument(row: OpenRow, index: number): UseQueryResult<string> {
  return useAnswer(row, ['document', index], (session) => session.document(index))
}

export function useFields(row: OpenRow): UseQueryResult<FieldView[]> {
  return useAnswer(row, ['fields'], (session) => session.fields())
}

export function useChunks(row: OpenRow, ref: TextRef): UseQueryResult<Chunks> {
  return useAnswer(row, ['chunks', ref], (session) => session.chunks(ref))
}

export function useExcerpt(row: OpenRow, ref: TextRef, start: number, end: number): UseQueryResult<Excerpt> {
  return useAnswer(row, ['excerpt', ref, start, end], (session) => session.excerpt(ref, start, end))
}

export function useTests(row: OpenRow, submission: number): UseQueryResult<TestResult[]> {
  return useAnswer(row, ['tests', submission], (session) => session.tests(submission), true)
}

export function useRepeats(row: OpenRow): UseQueryResult<Int32Array> {
  return useAnswer(row, ['repeats'], (session) => session.repeats())
}

export function useStatement(row: OpenRow): UseQueryResult<ReturnType<RowSession['statement']>> {
  return useAnswer(row, ['statement'], (session) => session.statement())
}

export function useRawTurn(row: OpenRow, turn: number): UseQueryResult<Passage> {
  return useAnswer(row, ['raw', turn], (session) => session.rawTurn(turn))
}
