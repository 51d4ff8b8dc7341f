import { maxBy } from './arrays.ts'
import { caseCount, type Judge } from './judge.ts'
import type { Outcome } from './move.ts'
import { points } from './numbers.ts'
import type { Plan } from './plans.ts'
import { behaviourKey, sourceOf } from './program.ts'
import { Random, sha1 } from './random.ts'
import type { Revision } from './revision.ts'
import type { Adoption, BoardEntry, Submission } from './trace.ts'

const INFRA_ERROR_CHANCE = 0.012

export interface Entry {
  number: number
  submission: Submission
  revision: Revision
}

export interface Post {
  entry: BoardEntry
  /** The submission that the post reports. */
  about: Entry
}

/** What the agents of one episode share: the judge's queue and the board. */
export class Harness {
  readonly plan: Plan
  readonly judge: Judge
  readonly entries: Entry[] = []
  readonly posts: Post[] = []
  readonly adoptions: Adoption[] = []
  round = 0
  private readonly random: Random

  constructor(plan: Plan, judge: Judge) {
    this.plan = plan
    this.judge = judge
    this.random = new Random(`${plan.seed}/harness`)
  }

  get tag(): string {
    return `long-v1-synthetic${this.plan.agents > 1 ? '-own-mustpost' : ''}${this.plan.dedup ? '-dedup' : ''}`
  }

  best(): Entry | undefined {
    return maxBy(this.entries, ({ submission }) => (submission.infra ? -1 : submission.prov))
  }

  /** Gives no entry when a -dedup harness refuses the program. */
  submit(agent: string, revision: Revision): { outcome: Outcome; entry?: Entry } {
    const { program } = revision
    const judged = this.entries.filter(({ submission }) => submission.agent === agent && !submission.infra)
    const earlier = judged.find((entry) => behaviourKey(entry.revision.program) === behaviourKey(program))
    if (earlier && this.plan.dedup) {
      const output = `Not judged: this program is submission ${earlier.number} again.\n`
      return { outcome: { output, returncode: 1, flags: { dup_submit: true } } }
    }

    const number = this.entries.length + 1
    const infra = this.random.chance(INFRA_ERROR_CHANCE)
    const rev = sha1(`${this.plan.seed}/${number}`)
    // Every agent takes one turn a round from the first, so its step is the round.
    const submission = { agent, round: this.round, step: this.round, ...this.assess(revision, infra), rev }
    const entry = { number, submission, revision }
    this.entries.push(entry)

    const twin = judged.find((other) => other.submission.sha === submission.sha)
    const lines = [
      `Submission ${number} (${rev.slice(0, 7)}): ${submission.status}, provisional score ${points(submission.prov)}\n`,
      twin ? `Note: the file is identical to submission ${twin.number}.\n` : '',
      infra ? 'The judge did not answer. Please try again.\n' : '',
      submission.status === 'compile error' ? this.judge.compileError(program, false) : '',
    ]
    return { outcome: { output: lines.join(''), seconds: infra ? 30 : 1.6 }, entry }
  }

  /** The file an agent leaves behind is judged for the record, unless it has been already. */
  autoSubmission(owner: string, revision: Revision | undefined): Submission[] {
    if (!revision) return []
    const { cases: _cases, case_info: _caseInfo, ...verdict } = this.assess(revision, false)
    if (this.entries.some(({ submission }) => submission.sha === verdict.sha)) return []
    return [{ agent: 'auto', ...(this.plan.agents > 1 && { owner }), round: this.round, ...verdict }]
  }

  private assess({ program }: Revision, infra: boolean): Omit<Submission, 'agent' | 'round'> {
    const code = sourceOf(program)
    const status = infra ? 'infra error' : program.slip ? 'compile error' : 'done'
    const unjudged = { prov: 0, final: 0, cases: Array<number>(caseCount(program.problem)).fill(0), case_info: [] }
    const { prov, final, ...cases } = status === 'done' ? this.judge.verdict(program) : unjudged
    return { file: 'solution.cpp', status, prov, final, infra, sha: sha1(code).slice(0, 12), code, ...cases }
  }
}
