import { randomLcg, randomNormal } from 'd3-random'
import type { RunResult } from '../src/stats/fci/benchmark.ts'

export const METRICS = ['speed', 'quality']

/** Synthetic results drawn from the FCI model itself, by agents of these abilities. */
export function drawResults(abilities: number[], taskCount: number): RunResult[] {
  const random = randomLcg(2)
  const normal = randomNormal.source(random)()
  return Array.from({ length: taskCount }, (_, task) => {
    const tie = 2 * normal()
    const levels = METRICS.map(() => tie + 2 * normal())
    return abilities.map((ability, agent): RunResult => {
      const form = ability + normal()
      const beaten = METRICS.filter((_metric, index) => random() < 1 / (1 + Math.exp(levels[index]! - form)))
      const score = 50 + 3 * (0.6 * (form - tie) + normal())
      return {
        agent,
        task: `task${task}`,
        score,
        reference: 50,
        cost: 1 + 9 * random(),
        passed: beaten.length === 2,
        beaten,
      }
    })
  }).flat()
}

/** As `runs.csv` and `checks.csv`. */
export function resultTables(results: RunResult[]): Record<string, string> {
  const lines = (header: string, rows: unknown[][]): string => `${[header, ...rows].join('\n')}\n`
  return {
    'runs.csv': lines(
      'model,task,domain,score,reference_score,passed,cost_usd',
      results.map((run) => [
        `agent${run.agent}`,
        run.task,
        run.task.length > 5 ? 'late' : 'early',
        run.score,
        run.reference,
        Number(run.passed),
        run.cost,
      ]),
    ),
    'checks.csv': lines(
      'model,task,metric,workloads_beaten,workloads_total',
      results.flatMap((run) =>
        METRICS.map((metric) => [`agent${run.agent}`, run.task, metric, run.beaten.includes(metric) ? 3 : 2, 3]),
      ),
    ),
  }
}
