import { range, sum } from '../arrays.ts'
import { effort, type Problem, requireFlags, requireValid, SEED, type TestCase, toInput } from './problem.ts'

const ELEMENTS = 200
const SETS = 400

export const setCover: Problem = {
  pid: '23',
  title: 'Weighted set cover',
  split: 'train67',
  sharedCase: true,
  sourceFile: 'set-cover.cpp',
  statement: String.raw`Choose some of $m$ sets so that their union is $\{1, \dots, n\}$. Set $j$ costs $c_j$. Minimise the **total cost** $\sum_j c_j x_j$, where $x_j \in \{0, 1\}$ says whether it is chosen.

## Input

The first line holds $n = 200$ and $m = 400$. Each of the next $m$ lines holds a cost $20 \le c_j \le 100$, a size $k \le 12$ and $k$ elements. A cover exists.

## Output

The $m$ flags $x_1, \dots, x_m$.`,
  objective: 'total cost',
  goal: 'min',
  halfGap: 0.07,
  firstLook:
    '200 elements and 400 small sets. A cover will need a few dozen of them, so overlap matters as much as price.',
  byHand: ([cost, size], index) =>
    `Set ${index + 1} costs ${cost} for ${size} elements, ${(Number(cost) / Number(size)).toFixed(1)} each.`,
  generate(random): TestCase {
    const sets = range(SETS).map((index) => ({
      cost: random.int(20, 100),
      // The first member cycles through the elements, so a cover always exists.
      members: [...new Set([index % ELEMENTS, ...range(random.int(5, 11)).map(() => random.int(0, ELEMENTS - 1))])]
        .map((element) => element + 1)
        .toSorted((a, b) => a - b),
    }))
    return {
      input: toInput([[ELEMENTS, SETS], ...sets.map(({ cost, members }) => [cost, members.length, ...members])]),
      measure(flags): number {
        requireFlags(flags, SETS)
        const chosen = sets.filter((_, index) => flags[index] === 1)
        requireValid(new Set(chosen.flatMap((set) => set.members)).size === ELEMENTS, 'an element is uncovered')
        return sum(chosen.map((set) => set.cost))
      },
    }
  },
  rungs: [
    {
      name: 'first-come cover',
      ideas: [
        'Taking every set that adds something, in input order, is certain to give a cover. That is my baseline.',
        'Validity first: scan the sets once and buy any that has an uncovered element.',
      ],
      details: ['Keep a cover count per element, not a flag, so sets can be removed later.', 'Elements count from 1.'],
      weaknesses: [
        'The scan ignores cost, and will pay 100 for a single new element.',
        'Input order buys sets at the average price, when there are plenty that cost under 40.',
      ],
      knobs: [],
    },
    {
      name: 'ratio greedy',
      ideas: [
        'The classic greedy buys the set with the lowest cost per newly covered element until nothing is left.',
        'I will choose by price per new element, recomputed after each purchase. That has the ln(n) guarantee.',
      ],
      details: [
        'Compare ratios by cross-multiplying, to stay in integers.',
        'Recounting all 400 sets for each purchase is cheap enough.',
        'Stop when no set has any gain, which means everything is covered.',
      ],
      weaknesses: [
        'Greedy never takes anything back, so an early bargain stays even when later sets cover all of it.',
        'The last, forced purchases overlap the early ones, so I am probably paying for sets that add nothing.',
      ],
      knobs: [],
    },
    {
      name: 'pruned greedy',
      ideas: [
        'After a greedy by cost per new element, any set whose elements are all covered twice can go for free.',
        'I will run the ratio greedy and then prune every set that is not the only cover of some element.',
      ],
      details: [
        'Keep a count of how many chosen sets cover each element.',
        'A chosen set is redundant when none of its elements has count 1.',
        'Update the counts after each removal, or two sets could each rely on the other.',
        'Pruning can only lower the cost.',
      ],
      weaknesses: [
        'The cover is minimal, but it is still one greedy trajectory: it cannot trade two sets for a cheaper one.',
        'Pruning removes what is wholly redundant. A dear set kept for one element survives it.',
      ],
      knobs: [],
    },
    {
      name: 'remove and repair',
      ideas: [
        'Large-neighbourhood search fits well: remove some chosen sets, repair greedily, prune, and keep the result unless it costs more.',
        'I will keep tearing out a random part of a greedy cover and rebuilding it. Each repair sees what the other sets already cover.',
      ],
      details: [
        'One toggle() updates the flag, the total and the cover counts, so undoing is just toggling back.',
        'The repair is the ratio greedy followed by dropping redundant sets.',
        'Remove too few and the repair puts the same sets back; too many and it is a restart.',
        'Accept equal costs, to drift across plateaus.',
        'Count rounds instead of reading the clock, so my run and the judge agree.',
      ],
      weaknesses: [],
      knobs: [
        effort('ROUNDS', [15, 50, 200]),
        {
          name: 'REMOVED_PERCENT',
          values: [10, 20, 35],
          raise: 'With a small hole the repair tends to put the same sets back.',
          lower: 'A large hole throws away good choices along with the bad ones.',
        },
        SEED,
      ],
    },
  ],
}
