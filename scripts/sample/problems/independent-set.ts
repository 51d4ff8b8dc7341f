import { range, sum } from '../arrays.ts'
import {
  effort,
  type Problem,
  randomEdges,
  requireFlags,
  requireValid,
  SEED,
  temperature,
  type TestCase,
  toInput,
} from './problem.ts'

const VERTICES = 300
const EDGES = 1200

export const independentSet: Problem = {
  pid: '31',
  title: 'Heaviest independent set',
  split: 'train67',
  sharedCase: false,
  sourceFile: 'independent-set.cpp',
  statement: String.raw`Choose a set $S$ of vertices with no edge between any two of them. Maximise the **total weight** $\sum_{v \in S} w_v$.

## Input

The first line holds $n = 300$ and $m = 1200$. The next $n$ lines hold the weights $1 \le w_v \le 100$, and the last $m$ lines the edges $u, v$.

## Output

$n$ flags: 1 for a vertex in $S$, otherwise 0.`,
  objective: 'total weight',
  goal: 'max',
  halfGap: 0.055,
  firstLook:
    '300 vertices with mean degree 8, weights first and edges after. Each choice rules out about eight others.',
  byHand: ([weight], index) =>
    `Vertex ${index + 1} weighs ${weight}, so it is ${Number(weight) > 50 ? 'a candidate' : 'probably out'}.`,
  generate(random): TestCase {
    const weights = range(VERTICES).map(() => random.int(1, 100))
    const edges = randomEdges(random, VERTICES, EDGES)
    return {
      input: toInput([[VERTICES, EDGES], ...weights.map((weight) => [weight]), ...edges]),
      measure(flags): number {
        requireFlags(flags, VERTICES)
        requireValid(!edges.some(([u, v]) => flags[u - 1] === 1 && flags[v - 1] === 1), 'two chosen vertices touch')
        return sum(weights.filter((_, vertex) => flags[vertex] === 1))
      },
    }
  },
  rungs: [
    {
      name: 'first-come set',
      ideas: [
        'Taking each vertex that has no chosen neighbour gives a maximal set, which is enough for a baseline.',
        'Validity first: one scan in input order, skipping any vertex next to a chosen one.',
      ],
      details: ['Store each edge in both directions.', 'Weights are positive, so a blocking weight of 0 means free.'],
      weaknesses: [
        'The scan ignores weights, so a vertex worth 3 can shut out one worth 98.',
        'The set is maximal, but its members have only average weight.',
      ],
      knobs: [],
    },
    {
      name: 'heaviest-first greedy',
      ideas: [
        'Going through the vertices from heaviest to lightest lets the valuable ones claim their place first.',
        'I will sort by weight and take every vertex that is still free.',
      ],
      details: [
        'Sort indexes, since the flags go out in input order.',
        'A vertex is free when its chosen neighbours weigh 0 in total.',
        'The whole thing is O(n log n + m).',
      ],
      weaknesses: [
        'One vertex of weight 95 can block three of weight 80, and greedy never finds out.',
        'Greedy looks at what a vertex is worth and not at what it shuts out.',
      ],
      knobs: [],
    },
    {
      name: 'threshold swaps',
      ideas: [
        'Inserting a vertex and evicting its chosen neighbours always keeps the set valid. I will sweep with that move, allowing small losses at first.',
        'From a heaviest-first start, I can swap in a slightly lighter vertex; the eviction may free others that more than pay for it.',
      ],
      details: [
        'The gain of inserting v is its weight minus the weight of its chosen neighbours.',
        'Straight after the greedy no such gain is positive, so strict descent would do nothing.',
        'Allow a loss of up to about 20 and shrink it with each pass.',
        'The last two passes allow none, and pick up whatever was freed.',
      ],
      weaknesses: [
        'The sweep order is fixed and the threshold is hard, so the same pairs keep swapping back and forth.',
        'Losses above the threshold are never tried, so a heavy vertex in a bad place cannot be dislodged.',
      ],
      knobs: [effort('PASSES', [3, 5, 8])],
    },
    {
      name: 'annealed swaps',
      ideas: [
        'I will anneal over one move: insert a random vertex and evict its chosen neighbours. Every state stays valid.',
        'Annealing can pay a loss now to free several vertices later, which is just what this problem needs.',
      ],
      details: [
        'The gain of inserting v is its weight minus the weight of its chosen neighbours.',
        'No separate removal move is needed, since evictions do the removing.',
        'Weights go up to 100, so a starting temperature in the tens makes an ordinary swap likely.',
        'Cool linearly to zero, so that the last iterations fill any free vertex.',
        'Count iterations instead of reading the clock, so my run and the judge agree.',
      ],
      weaknesses: [],
      knobs: [effort('ITERATIONS', [10_000, 30_000, 100_000]), temperature([10, 20, 40]), SEED],
    },
  ],
}
