import { expect, test } from 'vitest'
import { drawResults, METRICS } from '../../../testing/results-fixtures.ts'
import { benchmarkOf } from './benchmark.ts'
import { underBudget } from './budget.ts'
import { difficultyInterval } from './difficulty.ts'
import { fitBenchmark, refit } from './fit.ts'
import { Likelihood } from './likelihood.ts'

const likelihood = new Likelihood({ luck: 2, slope: 0.6, offset: 1, groupSpread: 4, noise: 2.3 }, 2)
const levels = Float64Array.of(1, -2, -0.3)

test.each([
  ['measured', -2.748534196],
  ['positive', -1.501218447],
  ['none', -0.859277097],
])("with a %s margin, a run's likelihood is SciPy's integral, and its derivatives fit", (evidence, expected) => {
  const run = { outcomes: Uint8Array.of(0, 1), evidence, margin: -0.8 }
  expect(likelihood.log(run, 0.5, levels, true)).toBeCloseTo(expected, 7)
  const [gradient, hessian] = [likelihood.gradient.slice(), likelihood.hessian.slice()]
  for (const index of [0, 1, 2]) {
    const nudged = likelihood.log(run, 0.5, levels.with(index, levels[index] - 1e-5), true)
    expect((nudged - likelihood.log(run, 0.5, levels)) / 1e-5).toBeCloseTo(gradient[index], 4)
    for (const other of [0, 1, 2]) {
      expect((likelihood.gradient[other] - gradient[other]) / 1e-5).toBeCloseTo(hessian[3 * index + other], 4)
    }
  }
})

test('metrics with the same outcomes are one group, and a failed run above the reference says only that', () => {
  const run = (agent, score, beaten) => ({
    agent,
    task: 't',
    score,
    reference: 40,
    cost: 1,
    passed: beaten.length === 3,
    beaten,
  })
  const { tasks, leastSpread } = benchmarkOf(
    [run(0, 60, ['a', 'b', 'c']), run(1, 50, ['a', 'b']), run(2, 40, []), run(3, 0, [])],
    new Map([['t', ['a', 'b', 'c']]]),
    4,
  )
  expect(leastSpread).toBeCloseTo(Math.sqrt(200 / 3))
  expect(tasks[0].groups).toBe(2)
  expect(tasks[0].runs.map(({ evidence }) => evidence)).toEqual(['measured', 'positive', 'none', 'measured'])
})

test('the fit recovers the spacing of the abilities that drew the data', () => {
  const abilities = [-2, -1, 0, 0.5, 1, 2]
  const results = drawResults(abilities, 200)
  const benchmark = benchmarkOf(results, new Map(results.map(({ task }) => [task, METRICS])), abilities.length)
  const fit = fitBenchmark(benchmark)
  // Luck and the size of a logit trade against each other, so only the spacing can be checked.
  const spaced = (own) => [...own].map((ability) => (ability - own[0]) / (own[5] - own[0]))
  spaced(fit.abilities).forEach((place, agent) => expect(Math.abs(place - spaced(abilities)[agent])).toBeLessThan(0.12))
  expect(refit(benchmark, fit, Array(200).fill(1))).toEqual(fit.abilities)

  const under = underBudget(benchmark, fit)
  expect(under(5, Infinity)).toBeCloseTo(fit.abilities[5], 1)
  expect(under(5, 5)).toBeLessThan(fit.abilities[5] - 1)
  const { low, mean, high } = difficultyInterval(benchmark, fit, 0)
  expect([low < mean, mean < high]).toEqual([true, true])
})

test('a handful of runs in which nobody passes still gives numbers', () => {
  const results = drawResults([-30, -30], 2).map((run) => ({ ...run, score: 0 }))
  expect([...fitBenchmark(benchmarkOf(results, new Map(), 2)).abilities].every(Number.isFinite)).toBe(true)
})
