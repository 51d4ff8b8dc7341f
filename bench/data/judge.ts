import { maxBy, mean, range } from '../../scripts/sample/arrays.ts'
import { sha1 } from '../../scripts/sample/random.ts'
import { FastRandom } from './fast-random.ts'

export interface Verdict {
  file: string
  status: 'done' | 'compile error' | 'infra error'
  prov: number
  final: number
  infra: boolean
  sha: string
  rev: string
  code: string
  cases: number[]
  case_info: string[]
}

export interface Submission extends Verdict {
  agent: string
  round: number
  step: number
}

/** Seeded by the code, so that a resubmitted program scores the same. */
export function judge(code: string, caseCount: number, ceiling: number): Verdict {
  const rev = sha1(code)
  const random = new FastRandom(rev)
  const status = random.chance(0.9) ? 'done' : random.chance(0.8) ? 'compile error' : 'infra error'
  const quality = status === 'done' ? ceiling * random.between(0.5, 1) : 0
  const cases = range(caseCount).map(() => Math.round(quality * random.between(0.8, 1.2) * 1e4) / 1e4)
  const provisional = cases.filter((_, index) => index % 2 === 0)
  const final = caseCount === 1 ? cases : cases.filter((_, index) => index % 2 === 1)
  return {
    file: 'solution.cpp',
    status,
    prov: mean(provisional),
    final: mean(final),
    infra: status === 'infra error',
    sha: rev.slice(0, 12),
    rev,
    code,
    cases,
    case_info: cases.map((score) => `points ${score}`),
  }
}

/** The submission whose final score is the episode's. */
export function selectBest(submissions: Submission[]): Submission | undefined {
  return maxBy(submissions, ({ infra, prov }) => (infra ? -1 : prov))
}
