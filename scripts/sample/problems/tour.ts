import { at, range, sum } from '../arrays.ts'
import { effort, type Problem, requirePermutation, SEED, temperature, type TestCase, toInput } from './problem.ts'

const CITIES = 150

export const tour: Problem = {
  pid: '7',
  title: 'Travelling salesman',
  split: 'val40',
  sharedCase: false,
  sourceFile: 'tour.cpp',
  statement: String.raw`A courier visits $n$ cities once each and returns to the first. The distance $d(a, b)$ is Euclidean, rounded to the nearest integer. Find an order $p$ that minimises the **tour length** $\sum_{i=1}^{n} d(p_i, p_{i+1})$, where $p_{n+1} = p_1$.

## Input

The first line holds $n = 150$. Each of the next $n$ lines holds a city's coordinates $0 \le x_i, y_i \le 1000$.

## Output

A permutation of $1, \dots, n$.`,
  objective: 'tour length',
  goal: 'min',
  halfGap: 0.08,
  firstLook: '150 cities in a 1000 by 1000 square. A full distance table is only 22,500 entries.',
  byHand: ([x, y], index) => `City ${index + 1} is at (${x}, ${y}), in the ${Number(x) < 500 ? 'left' : 'right'} half.`,
  generate(random): TestCase {
    const cities = range(CITIES).map((): [number, number] => [random.int(0, 1000), random.int(0, 1000)])
    return {
      input: toInput([[CITIES], ...cities]),
      measure(answer): number {
        requirePermutation(answer, CITIES)
        const stops = answer.map((city) => at(cities, city - 1))
        return sum(
          stops.map(([x, y], index) => {
            const [nextX, nextY] = at(stops, (index + 1) % CITIES)
            return Math.round(Math.hypot(x - nextX, y - nextY))
          }),
        )
      },
    }
  },
  rungs: [
    {
      name: 'left-to-right sweep',
      ideas: [
        'Any permutation is valid, so sorting the cities by x gives a baseline and tests the I/O.',
        'I want something valid on the board first: sweep the cities from left to right.',
      ],
      details: ['Sort indexes, not points, so the city numbers survive.', 'The output counts from 1.'],
      weaknesses: [
        'Sorting by x ignores y, so each hop jumps about a third of the height of the square.',
        'The sweep zigzags: cities next to each other in x are usually far apart in y.',
      ],
      knobs: [],
    },
    {
      name: 'nearest neighbour',
      ideas: [
        'Always walking to the closest unvisited city keeps most hops short, and is only O(n^2).',
        'Nearest neighbour is the standard construction, usually about 25% above the optimum.',
      ],
      details: [
        'Precompute the distances, rounded the way the checker rounds them.',
        'Keep the visited cities as a prefix of the array and swap the nearest one into place.',
        'That needs no visited flags, and the array stays a permutation throughout.',
      ],
      weaknesses: [
        'Nearest neighbour strands cities and fetches them at the end with long edges that cross the tour.',
        'The first hops are short, but the last ten or so cross the whole map to collect leftovers.',
      ],
      knobs: [],
    },
    {
      name: '2-opt',
      ideas: [
        'Two crossing edges can always be uncrossed by reversing the path between them. I will run 2-opt on a nearest-neighbour tour.',
        '2-opt from a nearest-neighbour start should remove every crossing, and each move is scored in O(1).',
      ],
      details: [
        'Take edges (a, b) at position i and (c, e) at position j.',
        'Reversing i+1..j replaces them with (a, c) and (b, e).',
        'Distances are symmetric, so the inside of the segment keeps its length.',
        'When j is the last position, e wraps round to the first city.',
        'Accept strict improvements only, or ties could loop for ever.',
      ],
      weaknesses: [
        'The descent stops at the first tour with no improving reversal, which is typically 5 to 10% too long.',
        'No crossings are left, but the overall route is still the one the greedy start happened to choose.',
      ],
      knobs: [{ name: 'FIRST_CITY', values: [0, 17, 50, 75, 99, 120] }],
    },
    {
      name: 'annealed 2-opt',
      ideas: [
        'To get out of 2-opt local optima I have to accept some longer tours. Simulated annealing over reversals does that.',
        'I will anneal: random 2-opt moves, with an uphill move accepted with probability exp(-delta / T).',
      ],
      details: [
        'A move reverses the segment between two random positions; its delta needs four table look-ups.',
        'A good edge here is about 60 long, so the temperature should start at a fraction of that.',
        'Cool linearly to zero, so the end of the run is a plain descent.',
        'Skip exp() when delta is over ten times the temperature: it would almost never pass.',
        'Count iterations instead of reading the clock, so my run and the judge agree.',
      ],
      weaknesses: [
        'Two random positions are nearly always far apart on the map, so almost every proposal is rejected outright.',
        'Only a few of the 149 possible partners of a city could ever be in a good tour; the other proposals are wasted.',
      ],
      knobs: [effort('ITERATIONS', [400_000, 800_000]), temperature([15, 25, 40]), SEED],
    },
    {
      name: 'neighbour-list annealing',
      ideas: [
        'I will anneal with 2-opt moves that join a city to one of its nearest neighbours, so every proposal is plausible.',
        'Annealing with candidate lists should do far more per iteration: pick a city, pick a close neighbour, reverse so that they touch.',
      ],
      details: [
        'Sort the other cities by distance once per city; entry 0 is the city itself, so skip it.',
        'I need position[city] to turn a neighbour into an index, updated over each reversed segment.',
        'A new edge can replace either both successors or both predecessors; choose at random.',
        'For predecessors, shift both indexes back by one and the same delta formula holds.',
        'More moves get accepted, so an iteration costs more. Start with a modest count.',
      ],
      weaknesses: [],
      knobs: [
        effort('ITERATIONS', [100_000, 200_000, 300_000, 450_000]),
        temperature([15, 25, 40, 60]),
        {
          name: 'NEIGHBOURS',
          values: [5, 8, 12, 16],
          raise: 'A short candidate list can miss the longer edges that link one cluster to the next.',
          lower: 'The far end of the candidate list is rarely accepted, so a shorter list wastes fewer proposals.',
        },
        SEED,
      ],
    },
  ],
}
