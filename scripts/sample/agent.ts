import type { Entry, Harness } from './harness.ts'
import type { Move, Outcome } from './move.ts'
import type { Plan } from './plans.ts'
import type { Problem } from './problems/problem.ts'
import type { Program } from './program.ts'
import { Random } from './random.ts'
import { revise, type Revision } from './revision.ts'

/** What one scripted agent has on disk and in mind. */
export class Agent {
  readonly name: string
  readonly harness: Harness
  readonly plan: Plan
  readonly problem: Problem
  readonly random: Random
  revision: Revision | undefined
  /** The program it builds on: its best so far. */
  base: Program | undefined
  /** The best submission it knows of, its own or one it adopted. */
  best: Entry | undefined
  /** Behaviour keys of the programs it has run or read about. */
  readonly tried = new Set<string>()
  postsRead = 0
  /** Its reading of the last output. It opens the next thought, which ties each turn to the one before. */
  remark = ''
  private readonly recentPhrases: string[] = []

  constructor(name: string, harness: Harness) {
    this.name = name
    this.harness = harness
    this.plan = harness.plan
    this.problem = harness.plan.problem
    this.random = new Random(`${harness.plan.seed}/${name}`)
  }

  get file(): Revision {
    if (!this.revision) throw new Error(`${this.name} has not written solution.cpp yet`)
    return this.revision
  }

  save(program: Program): void {
    this.revision = revise(this.revision, program, this.name)
  }

  /** Picks a phrasing, avoiding those it has just used. */
  phrase(...options: string[]): string {
    const fresh = options.filter((option) => !this.recentPhrases.slice(-16).includes(option))
    const chosen = this.random.pick(fresh.length > 0 ? fresh : options)
    this.recentPhrases.push(chosen)
    return chosen
  }

  /** A chance that shrinks to nothing as skill grows. */
  blunders(probability: number): boolean {
    return this.random.chance(probability * (1 - this.plan.skill))
  }

  move(thought: string, say: string, command: string, run: () => Outcome): Move {
    const opening = this.remark
    this.remark = ''
    return { thought: [opening, thought].filter(Boolean).join('\n'), say, command, run }
  }
}
