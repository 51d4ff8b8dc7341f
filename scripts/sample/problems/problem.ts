import type { Random } from '../random.ts'

/** A `const` line of a program that an agent may change with sed. */
export interface Knob {
  name: string
  values: number[]
  /** Why a larger value might help. A knob with neither reason is a lottery, such as a seed. */
  raise?: string
  lower?: string
}

/** One program of a ladder; its source is the problem's .cpp file with `RUNG` set to its index. */
export interface Rung {
  name: string
  /** Alternative ways to propose it. Each stands alone, since an agent may skip the rung below. */
  ideas: string[]
  /** The design notes that a long reasoning turn works through. */
  details: string[]
  /** Alternative diagnoses of why it stops where it does. The top rung has none. */
  weaknesses: string[]
  knobs: Knob[]
}

export interface TestCase {
  input: string
  /** The objective of a program's output. Throws if the output is not a valid answer. */
  measure: (answer: number[]) => number
}

export interface Problem {
  pid: string
  title: string
  split: 'train67' | 'val40'
  sharedCase: boolean
  sourceFile: string
  statement: string
  objective: string
  goal: 'min' | 'max'
  /** The relative gap to the target that earns half marks. */
  halfGap: number
  /** What an agent notes after seeing the head of the example. */
  firstLook: string
  /** One line of an agent's doomed attempt to work through the example by hand. */
  byHand: (numbers: number[], index: number) => string
  generate: (random: Random) => TestCase
  rungs: Rung[]
}

export const SEED: Knob = { name: 'SEED', values: [1, 2, 3, 7, 42, 99, 123, 2024] }

export function effort(name: string, values: number[]): Knob {
  return { name, values, raise: 'The search is probably still improving when it stops, and the time limit has room.' }
}

export function temperature(values: number[]): Knob {
  return {
    name: 'START_TEMP',
    values,
    raise: 'It may be freezing into the shape it started with; more heat would let it rearrange.',
    lower: 'The hot phase may be a random walk that wastes iterations; a cooler start spends more on refining.',
  }
}

export function toInput(rows: number[][]): string {
  return rows.map((row) => `${row.join(' ')}\n`).join('')
}

export function requireValid(condition: boolean, reason: string): void {
  if (!condition) throw new Error(`A sample program gave a wrong answer: ${reason}`)
}

export function requirePermutation(answer: number[], n: number): void {
  const sorted = answer.toSorted((a, b) => a - b)
  requireValid(sorted.length === n && sorted.every((value, index) => value === index + 1), 'not a permutation')
}

export function requireFlags(answer: number[], n: number): void {
  requireValid(answer.length === n && answer.every((flag) => flag === 0 || flag === 1), `not ${n} flags`)
}

/** Distinct edges between vertices numbered from 1. */
export function randomEdges(random: Random, n: number, m: number): [number, number][] {
  const edges = new Map<string, [number, number]>()
  while (edges.size < m) {
    const [u, v] = [random.int(1, n), random.int(1, n)]
    if (u < v) edges.set(`${u} ${v}`, [u, v])
  }
  return [...edges.values()]
}
