import { mean } from 'd3-array'
import { estimate, type Estimate } from './estimate.ts'

export interface Pair {
  problem: string
  a: number
  b: number
}

export interface PairedComparison {
  pairs: Pair[]
  /** Of B minus A, each problem counting once. */
  difference: Estimate
  /** B's. */
  wins: number
  ties: number
  losses: number
  onlyA: number
  onlyB: number
}

const TIE = 1e-9

/** Takes each side's values by problem. */
export function comparePaired(a: Map<string, number[]>, b: Map<string, number[]>): PairedComparison {
  const pairs = [...a].flatMap(([problem, own]) =>
    b.has(problem) ? [{ problem, a: mean(own)!, b: mean(b.get(problem)!)! }] : [],
  )
  const changes = pairs.map((pair, problem) => ({ problem, value: pair.b - pair.a }))
  const difference = estimate(changes)
  const wins = changes.filter(({ value }) => value > TIE).length
  const losses = changes.filter(({ value }) => value < -TIE).length
  return {
    pairs,
    // Problems that all moved alike show no spread, which is not to say that there is none.
    difference: difference.standardError > TIE ? difference : { ...difference, low: Number.NaN, high: Number.NaN },
    wins,
    losses,
    ties: pairs.length - wins - losses,
    onlyA: a.size - pairs.length,
    onlyB: b.size - pairs.length,
  }
}
