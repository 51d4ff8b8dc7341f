import type { Agent } from '../agent.ts'
import type { Moves } from '../move.ts'
import { behaviourKey } from '../program.ts'
import { lookAround, peekAtAnswers, routineChecks } from './detours.ts'
import { submitAndReact } from './submitting.ts'
import { readBoard } from './teamwork.ts'
import { nextTweak, tune, wander } from './tuning.ts'
import { writeRung } from './writing.ts'

/** The script that stands in for a model. It goes on until the budget cuts it off. */
export function* policy(agent: Agent): Moves {
  const { plan, random } = agent
  const topRung = agent.problem.rungs.length - 1
  const checks = routineChecks(agent)
  let wantsToPeek = random.chance(plan.peeks)

  yield* lookAround(agent)
  yield* climb(agent, Math.min(2, Math.floor(2.2 * plan.skill + 1.1 * random.next())))

  while (agent.base) {
    if (wantsToPeek && agent.best) {
      wantsToPeek = false
      yield* peekAtAnswers(agent)
    }
    if (plan.agents > 1 && random.chance(0.6)) yield* readBoard(agent)

    const { rung } = agent.base
    const tweak = nextTweak(agent, agent.base)
    const check = checks.at(-1)
    const ambition = plan.agents > 1 ? ([1, 0.6, 0.2, 0.08][rung] ?? 0) : 0.1 + 0.9 * plan.skill
    const canClimb = rung < topRung

    if (canClimb && (random.chance(ambition) || (!tweak && !check))) {
      const leaps = plan.agents === 1 && random.chance(0.7 * plan.skill)
      yield* climb(agent, Math.min(topRung, rung + (leaps ? 2 : 1)))
    } else if (tweak && !(check && agent.blunders(0.15))) {
      yield* tune(agent, agent.base, tweak)
    } else if (check) {
      checks.pop()
      // A check describes the file on disk, so skip it while that holds a rejected experiment.
      if (behaviourKey(agent.file.program) === behaviourKey(agent.base)) yield* check(agent)
    } else {
      yield* wander(agent)
    }
  }
}

function* climb(agent: Agent, rung: number): Moves {
  const improved = yield* writeRung(agent, rung)
  // The next program is a new start for tuning, even if its first settings score a little lower.
  agent.base = agent.file.program
  const postpones = agent.plan.agents === 1 && rung < 2 && agent.blunders(0.15)
  if (postpones) agent.remark += ' I will hold off submitting until I have something stronger.'
  else
    yield* submitAndReact(
      agent,
      improved ? undefined : 'One instance is too little to judge a new method by, so I will submit it anyway.',
    )
}
