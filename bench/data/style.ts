import type { FastRandom } from './fast-random.ts'
import type { Plan } from './plans.ts'

/** How the agents of one episode behave, which decides the size of its trace. */
export interface Style {
  meanTurnTokens: number
  charactersPerToken: number
  maxRounds: number
  programFunctions: number
  meanOutputLength: number
  /** Each of these is a chance a turn. */
  runaway: number
  submit: number
  edit: number
}

export function chooseStyle(plan: Plan, random: FastRandom): Style {
  const natural: Style = {
    meanTurnTokens: (plan.budget > 1_000_000 ? 1100 : 650) * 8 ** random.next(),
    charactersPerToken: 4,
    maxRounds: plan.step !== undefined && random.chance(0.05) ? random.int(6, 32) : Infinity,
    programFunctions: random.int(8, 30),
    meanOutputLength: 1200,
    runaway: 0.01,
    submit: random.chance(0.2) ? 0 : 0.12,
    edit: 0.32,
  }
  if (plan.size === 'natural') return natural
  return plan.size === 'giant'
    ? { ...natural, meanTurnTokens: 247, programFunctions: 30, runaway: 0, submit: 0.31, edit: 0.08 }
    : {
        ...natural,
        charactersPerToken: 0,
        maxRounds: random.int(2, 5),
        programFunctions: 1,
        meanOutputLength: 0,
        submit: 0.4,
        edit: 0.05,
      }
}
