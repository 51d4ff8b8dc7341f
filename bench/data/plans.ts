import { at, range } from '../../scripts/sample/arrays.ts'

/** What is decided about an episode before it is played. */
export interface Plan {
  run: string
  problem: number
  model: string
  /** The training step; absent in evaluations. */
  step?: number
  trainedOn?: boolean
  agents: number
  /** Tokens for each agent. */
  budget: number
  /** From 0 to 1. */
  skill: number
  size: 'tiny' | 'natural' | 'giant'
}

export interface Mix {
  rolloutRows: number
  evaluationRuns: number
  longEpisodesPerRun: number
}

export type PlansByConfig = Record<'rl_rollouts' | 'eval_episodes', Plan[]>

export const HELD_OUT_PROBLEMS = 40
export const SIGNAL_PROBLEMS = 34

const GROUP_SIZE = 8
const GROUPS_PER_STEP = 4
const STEPS_PER_RUN = 44
const EVALUATION_REPEATS = 3
const UNTRAINED_MODEL = 'Synthetic, untrained'
const SOLO = { agents: 1, budget: 128_000, size: 'natural' } as const
const LONG_RUNS = [
  { agents: 4, budget: 125_000 },
  { agents: 1, budget: 1_250_000 },
  { agents: 4, budget: 1_250_000 },
]

export function planEpisodes(mix: Mix): PlansByConfig {
  const evaluations = [
    ...range(mix.evaluationRuns).flatMap(evaluationRun),
    ...LONG_RUNS.flatMap((shape) => longRun(shape, mix.longEpisodesPerRun)),
  ]
  return {
    rl_rollouts: range(mix.rolloutRows).map(rollout),
    eval_episodes: evaluations.with(-2, { ...at(evaluations, -2), size: 'giant' }),
  }
}

/** Every run `copies` times over, under new names and with tiny traces. */
export function multiplyRuns(plans: PlansByConfig, copies: number): PlansByConfig {
  const multiply = (originals: Plan[]): Plan[] =>
    range(copies).flatMap((copy) =>
      originals.map((plan): Plan => ({ ...plan, run: `${plan.run}_seed${copy}`, size: 'tiny' })),
    )
  return { rl_rollouts: multiply(plans.rl_rollouts), eval_episodes: multiply(plans.eval_episodes) }
}

function rollout(index: number): Plan {
  const group = Math.floor(index / GROUP_SIZE)
  const step = Math.floor(group / GROUPS_PER_STEP) % STEPS_PER_RUN
  const run = `run${20 + Math.floor(group / GROUPS_PER_STEP / STEPS_PER_RUN)}`
  return {
    ...SOLO,
    run,
    problem: HELD_OUT_PROBLEMS + (group % SIGNAL_PROBLEMS),
    model: `${run} policy`,
    step,
    trainedOn: group % 25 !== 12,
    skill: step / STEPS_PER_RUN,
  }
}

function evaluationRun(index: number): Plan[] {
  const heldOut = index % 4 !== 3
  const checkpoint = (index % 5) * 10
  return range(HELD_OUT_PROBLEMS * EVALUATION_REPEATS).map((episode) => ({
    ...SOLO,
    run: `${heldOut ? 'val40' : 'train67'}_t${SOLO.budget}_eval${index + 1}`,
    problem: Math.floor(episode / EVALUATION_REPEATS) + (heldOut ? 0 : HELD_OUT_PROBLEMS),
    model: checkpoint === 0 ? UNTRAINED_MODEL : `run21 step ${checkpoint}`,
    skill: checkpoint / STEPS_PER_RUN,
  }))
}

function longRun(shape: Pick<Plan, 'agents' | 'budget'>, episodes: number): Plan[] {
  return range(episodes).map((episode) => ({
    ...shape,
    run: `val40_n${shape.agents}_t${shape.budget}`,
    problem: episode % HELD_OUT_PROBLEMS,
    model: UNTRAINED_MODEL,
    skill: 0.6,
    size: 'natural',
  }))
}
