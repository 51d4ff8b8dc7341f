import type { Agent } from '../agent.ts'
import type { Outcome } from '../move.ts'
import { behaviourKey, type Program } from '../program.ts'

export const COMPILE = 'g++ -O2 -std=c++17 -o sol solution.cpp'
export const RUN_EXAMPLE = './sol < example.in > out.txt && ./check example.in out.txt'
export const BUILD_AND_RUN = `${COMPILE} && ${RUN_EXAMPLE}`

/** What the checker prints for the file on disk. */
export function runExample(agent: Agent): Outcome {
  const { program } = agent.file
  agent.tried.add(behaviourKey(program))
  return { output: `valid, ${agent.problem.objective} ${agent.harness.judge.exampleValue(program)}\n`, seconds: 0.7 }
}

/** Sets the agent's remark on the example's result, and returns the gain over `before`: positive when better. */
export function readExample(agent: Agent, before: Program | undefined): number {
  const { judge } = agent.harness
  const { objective, goal } = agent.problem
  const value = judge.exampleValue(agent.file.program)
  if (!before) {
    agent.remark = agent.phrase(`Valid, with ${objective} ${value}.`, `The checker accepts it: ${objective} ${value}.`)
    return 0
  }

  const old = judge.exampleValue(before)
  const gain = goal === 'min' ? old - value : value - old
  const percent = `${((100 * Math.abs(gain)) / old).toPrecision(2)}%`
  if (gain !== 0 && Math.abs(gain) < old / 1000) {
    agent.remark = `${value} against ${old}: practically the same.`
  } else if (gain > 0) {
    agent.remark = agent.phrase(
      `The ${objective} went from ${old} to ${value} on the example, ${percent} better.`,
      `${value} against ${old} before, a gain of ${percent}.`,
      `That helped: ${objective} ${value}, where I had ${old}.`,
    )
  } else if (gain < 0) {
    agent.remark = agent.phrase(
      `${value} is ${percent} worse than the ${old} I had.`,
      `No gain on the example: ${objective} ${value} against ${old}.`,
      `That went the wrong way, from ${old} to ${value}.`,
    )
  } else {
    agent.remark = agent.phrase(`Still ${value} on the example.`, `The ${objective} is unchanged at ${value}.`)
  }
  return gain
}
