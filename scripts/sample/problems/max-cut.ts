import { sum } from '../arrays.ts'
import {
  effort,
  type Problem,
  randomEdges,
  requireFlags,
  SEED,
  temperature,
  type TestCase,
  toInput,
} from './problem.ts'

const VERTICES = 300
const EDGES = 1500

export const maxCut: Problem = {
  pid: '2',
  title: 'Maximum cut',
  split: 'train67',
  sharedCase: false,
  sourceFile: 'max-cut.cpp',
  statement: String.raw`Give each vertex of a weighted graph a side $s_v \in \{0, 1\}$. Maximise the **cut weight** $\sum_{s_u \ne s_v} w_{uv}$, the total weight of the edges between the sides.

## Input

The first line holds $n = 300$ and $m = 1500$. Each of the next $m$ lines holds an edge $u, v$ and its weight $1 \le w \le 9$.

## Output

The $n$ sides $s_1, \dots, s_n$.`,
  objective: 'cut weight',
  goal: 'max',
  halfGap: 0.03,
  firstLook: '300 vertices and 1,500 edges, so the mean degree is 10. Adjacency lists will do.',
  byHand: ([u, v, w]) => `Edge ${u}-${v} weighs ${w}, so it ${Number(w) > 4 ? 'should be cut' : 'could stay uncut'}.`,
  generate(random): TestCase {
    const edges = randomEdges(random, VERTICES, EDGES).map(([u, v]) => ({ u, v, weight: random.int(1, 9) }))
    return {
      input: toInput([[VERTICES, EDGES], ...edges.map(({ u, v, weight }) => [u, v, weight])]),
      measure(sides): number {
        requireFlags(sides, VERTICES)
        return sum(edges.map(({ u, v, weight }) => (sides[u - 1] === sides[v - 1] ? 0 : weight)))
      },
    }
  },
  rungs: [
    {
      name: 'parity split',
      ideas: [
        'Every assignment is valid, so splitting by parity gives a baseline and tests the I/O.',
        'A blind split cuts half the weight on average. I will start there, with the graph already parsed for later.',
      ],
      details: ['Store each edge in both directions.', 'Sides as +1 and -1 will make gains easy to compute later.'],
      weaknesses: [
        'The parity split never looks at an edge, so it cuts half the weight by luck alone.',
        'Vertex numbers say nothing about the graph; this is no better than tossing coins.',
      ],
      knobs: [],
    },
    {
      name: 'greedy placement',
      ideas: [
        'Placing vertices one at a time, each opposite the heavier part of its placed neighbours, guarantees at least half the weight.',
        'A greedy pass is O(m): each vertex takes whichever side cuts more weight to the vertices before it.',
      ],
      details: [
        'Let pull(v) be the sum of weight times side over the neighbours of v.',
        'Unplaced vertices have side 0, so they drop out of the sum.',
        'A positive pull means the neighbours lean to +1, so v goes to -1.',
      ],
      weaknesses: [
        'The early vertices were placed before most of their neighbours, and are never reconsidered.',
        'One pass commits the first vertices almost blindly; many now sit on the same side as their heavy edges.',
      ],
      knobs: [],
    },
    {
      name: 'flip descent',
      ideas: [
        'After a greedy start I can sweep the vertices and flip any that has more weight on its own side than across.',
        'Local search is cheap here: a flip is scored in O(degree), so I will run a few passes over a greedy cut.',
      ],
      details: [
        'Write the sides as +1 and -1, and let pull(v) be the weighted sum over the neighbours.',
        'Flipping v cuts its same-side edges and uncuts the others, so the gain is side[v] * pull(v).',
        'Zero-gain flips cost nothing and may unlock a neighbour, so take them.',
        'They could cycle, so bound the number of passes.',
      ],
      weaknesses: [
        'Single flips run out quickly. Improving further means moving a cluster, and its first flip loses weight.',
        'The descent never goes downhill, so it stays in the local optimum next to the greedy cut.',
      ],
      knobs: [effort('PASSES', [1, 2, 4, 10])],
    },
    {
      name: 'annealed flips',
      ideas: [
        'This is a spin glass, and annealing suits those: flip random vertices and accept a loss with probability exp(gain / T).',
        'I will anneal over single flips, so that clusters can drift across one vertex at a time.',
      ],
      details: [
        'With sides as +1 and -1, the gain of a flip is side[v] times the weighted sum of its neighbours.',
        'That is about ten operations, so caching gains is not worth the code.',
        'Weights average 5, so the temperature should start at about that scale.',
        'Cool linearly to zero; the final state is then close to the best one seen.',
        'Count iterations instead of reading the clock, so my run and the judge agree.',
      ],
      weaknesses: [],
      knobs: [effort('ITERATIONS', [10_000, 30_000, 100_000]), temperature([4, 8, 16]), SEED],
    },
  ],
}
