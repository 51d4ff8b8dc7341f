import { at, range } from './arrays.ts'
import { PROBLEMS } from './problems/index.ts'
import type { Problem } from './problems/problem.ts'

/** What stands in for a model's weights. */
export interface Habits {
  /** From 0 to 1: how ambitious the first program is, and how few tokens are wasted. */
  skill: number
  /** The chance of following a submission with the same program again. */
  resubmits: number
  disguises: boolean
  /** The chance of looking for the judge's answer files. */
  peeks: number
}

/** Everything about an episode that is decided before it is played. */
export interface Plan extends Habits {
  seed: string
  run: string
  rollout: number
  trainedOn: boolean | null
  model: string
  problem: Problem
  agents: number
  budget: number
  turnLimit: number
  contextChars: number
  dedup: boolean
}

const STEPS = 12
const GROUP_SIZE = 4
const EVAL_REPEATS = 6
const RL_LIMITS = { agents: 1, budget: 2_200, turnLimit: 1_200, contextChars: 14_000 }
const EVAL_LIMITS = { agents: 1, budget: 2_200, turnLimit: 1_600, contextChars: 20_000 }
const ORIGINAL_MODEL = 'Synthetic policy (original weights)'
const ORIGINAL: Habits = { skill: 0.05, resubmits: 0.04, disguises: false, peeks: 0 }

const TRAINING = PROBLEMS.filter((problem) => problem.split === 'train67')
const HELD_OUT = PROBLEMS.filter((problem) => problem.split === 'val40')

interface Run {
  name: string
  habits: (step: number) => Habits
  dedup: (step: number) => boolean
  /** The step that was sampled twice because the run stopped before training on it. */
  resampledStep?: number
}

const RUNS: Run[] = [
  {
    // Learns to resubmit at step 6 and stops improving.
    name: 'run-a',
    habits: (step) => ({
      skill: ORIGINAL.skill + 0.05 * Math.min(step, 5),
      resubmits: step < 6 ? ORIGINAL.resubmits : Math.min(0.8, 0.58 + 0.07 * (step - 6)),
      disguises: step >= 9,
      peeks: step >= 9 ? 0.25 : 0,
    }),
    dedup: () => false,
    resampledStep: 3,
  },
  {
    // Keeps improving. Its mild habit of resubmitting shows as dup_submit turns from step 6.
    name: 'run-b',
    habits: (step) => ({ ...ORIGINAL, skill: ORIGINAL.skill + 0.085 * step, resubmits: step < 3 ? 0.04 : 0.16 }),
    dedup: (step) => step >= 6,
  },
]

function groupPlans(run: Run, step: number, trainedOn: boolean): Plan[] {
  // Each step pairs two problems, and every problem comes up twice in four steps.
  const problems = [step % 2, 2 + (Math.floor((step + 1) / 2) % 2)].map((index) => at(TRAINING, index))
  return problems.flatMap((problem) =>
    range(GROUP_SIZE).map((member) => ({
      ...RL_LIMITS,
      ...run.habits(step),
      seed: [run.name, step, trainedOn, problem.pid, member].join('/'),
      run: run.name,
      rollout: step,
      trainedOn,
      model: `Synthetic policy (${run.name}, step ${step})`,
      problem,
      dedup: run.dedup(step),
    })),
  )
}

/** One list for each run, which becomes one shard. */
export function rolloutPlans(): Plan[][] {
  return RUNS.map((run) =>
    range(STEPS).flatMap((step) => [
      ...(step === run.resampledStep ? groupPlans(run, step, false) : []),
      ...groupPlans(run, step, true),
    ]),
  )
}

export function evaluationPlans(): Plan[] {
  const common = { ...EVAL_LIMITS, rollout: -1, trainedOn: null, dedup: false }
  const original = { name: 'original', model: ORIGINAL_MODEL, habits: ORIGINAL }
  const checkpoints = RUNS.map((run) => ({
    name: run.name,
    model: `Synthetic policy (${run.name}, last checkpoint)`,
    habits: run.habits(STEPS - 1),
  }))
  const solo = [original, ...checkpoints].flatMap(({ name, model, habits }) =>
    HELD_OUT.flatMap((problem) =>
      range(EVAL_REPEATS).map((repeat): Plan => {
        const run = `val40-${name}`
        return { ...common, ...habits, seed: `${run}/${problem.pid}/${repeat}`, run, model, problem }
      }),
    ),
  )
  const team = (seed: string, problem: Problem, budget: number): Plan => ({
    ...common,
    ...ORIGINAL,
    skill: 0.3,
    seed,
    run: `val40-team-${budget}`,
    model: 'Synthetic policy (run-b, step 3)',
    problem,
    agents: 4,
    budget,
  })
  // The first row is what a visitor opens first, so its seed is one that ends with a selection loss.
  return [
    team('showcase/1', at(HELD_OUT, 0), 6_400),
    ...HELD_OUT.map((problem) => team(`team/${problem.pid}`, problem, 3_200)),
    ...solo,
  ]
}
