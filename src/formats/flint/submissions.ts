import { formatScore } from '../../lib/format.ts'
import type { JsonObject } from '../../lib/json.ts'
import { asNumber, asObject, asText } from '../../lib/loose.ts'
import type { Agent, Submission, Turn } from '../../model/episode.ts'

/** Stored scores may have been rounded. */
const SCORE_TOLERANCE = 1e-4

export function readSubmissions(records: JsonObject[], agents: Agent[], turns: Turn[]): Submission[] {
  const turnAt = new Map(
    turns.map((turn, index) => [`${turn.agent}/${asNumber(asObject(turn.raw).step) ?? turn.number}`, index]),
  )
  return records.map((record) => {
    const named = agents.findIndex(({ name }) => name === record.agent)
    const agent = named >= 0 ? named : agents.length === 1 ? 0 : undefined
    const status = asText(record.status)
    return {
      agent,
      turn: turnAt.get(`${agent}/${asNumber(record.step) ?? asNumber(record.round)}`),
      file: asText(record.file) ?? 'solution.cpp',
      status,
      failed: status !== undefined && status !== 'done',
      provisional: asNumber(record.prov),
      final: asNumber(record.final),
      code: asText(record.code),
    }
  })
}

/** The highest provisional score wins, the earliest on a tie; one that the infrastructure lost, only if all were. */
export function countedSubmission(records: JsonObject[]): number | undefined {
  const isLost = (record: JsonObject): boolean => Boolean(record.infra ?? record.status === 'infra error')
  const areAllLost = records.every(isLost)
  let best: { index: number; score: number } | undefined
  records.forEach((record, index) => {
    const score = asNumber(record.prov) ?? -Infinity
    if ((areAllLost || !isLost(record)) && (!best || score > best.score)) best = { index, score }
  })
  return best?.index
}

export function scoreWarnings(stored: number | null, submissions: Submission[], counted: number | undefined): string[] {
  const derived = counted === undefined ? 0 : submissions[counted]!.final
  if (stored === null || derived === undefined || Math.abs(stored - derived) <= SCORE_TOLERANCE) return []
  const source = counted === undefined ? 'there is no submission' : `from submission ${counted + 1}`
  return [`The stored score is ${formatScore(stored)}, but the submissions give ${formatScore(derived)} (${source}).`]
}
