import { at, range } from '../arrays.ts'
import { type Problem, effort, requireValid, SEED, type TestCase, toInput } from './problem.ts'

const ITEMS = 400
const CAPACITY = 1000

export const binPacking: Problem = {
  pid: '12',
  title: 'Bin packing',
  split: 'train67',
  sharedCase: false,
  sourceFile: 'bin-packing.cpp',
  statement: String.raw`Put $n$ items into bins of capacity $C$, so that $\sum_{i \in B} s_i \le C$ for every bin $B$. Minimise the **bin count**.

## Input

The first line holds $n = 400$ and $C = 1000$. Each of the next $n$ lines holds a size $220 \le s_i \le 430$.

## Output

For each item, the number of its bin, from 1.`,
  objective: 'bin count',
  goal: 'min',
  halfGap: 0.03,
  firstLook: '400 items of roughly a third of a bin. They average 325, so about 130 bins is the floor.',
  byHand: ([size], index) =>
    `Item ${index + 1} has size ${size}, which leaves ${CAPACITY - Number(size)} for partners.`,
  generate(random): TestCase {
    const sizes = range(ITEMS).map(() => random.int(220, 430))
    return {
      input: toInput([[ITEMS, CAPACITY], ...sizes.map((size) => [size])]),
      measure(bins): number {
        const loads = new Map<number, number>()
        bins.forEach((bin, item) => loads.set(bin, (loads.get(bin) ?? 0) + at(sizes, item)))
        requireValid(bins.length === ITEMS && Math.max(...loads.values()) <= CAPACITY, 'a bin overflows')
        return loads.size
      },
    }
  },
  rungs: [
    {
      name: 'next fit',
      ideas: [
        'Next fit cannot overflow and takes ten lines, so it makes a safe baseline.',
        'The simplest valid packing keeps one bin open and starts another when an item does not fit.',
      ],
      details: ['Only the load of the current bin matters.', 'Bin numbers count from 1 in the output.'],
      weaknesses: [
        'Next fit closes a bin for good as soon as one item misses, even when a later one would fit.',
        'Only one bin is ever open, so every gap left behind is lost.',
      ],
      knobs: [],
    },
    {
      name: 'first fit decreasing',
      ideas: [
        'First fit decreasing places the awkward large items first and lets the small ones fill gaps.',
        'I will sort by size, largest first, and put each item in the first bin with room. That is within 11/9 of optimal.',
      ],
      details: [
        'Sort indexes, since the answer is in input order.',
        'A linear scan of the bins is about 400 x 150 steps in all.',
        'With n loads allocated, the scan always ends at an empty bin.',
      ],
      weaknesses: [
        'Sorting pairs large items with each other: two near 420 leave 160, and nothing is that small.',
        'Items of similar size end up together, while a full bin needs a mix of large and small.',
      ],
      knobs: [],
    },
    {
      name: 'shuffled first fit',
      ideas: [
        'If I list the items bin by bin and run first fit again, the count cannot rise. Shuffling the bins each time gives a free local search.',
        'I will repeat first fit with the bins in random order, so that items migrate into gaps and some bins empty out.',
      ],
      details: [
        'Start from first fit decreasing.',
        'Give each bin a random rank and sort the items by the rank of their bin.',
        'Ranks must be distinct or two bins interleave, so fold the bin number in.',
        'The first k old bins always fit in k new ones, so there is nothing to undo.',
      ],
      weaknesses: [
        'Repacking only moves an item into a gap that already fits it, and most gaps are below the smallest size.',
        'Nothing here aims for a full bin. The waste is spread thinly over gaps that no single item fits.',
      ],
      knobs: [effort('ROUNDS', [20, 60, 200]), SEED],
    },
    {
      name: 'minimum-slack filling',
      ideas: [
        'The bin count is total size plus waste, so I should minimise waste directly: build each bin from the group that fills it most tightly.',
        'With 400 sizes to choose from, many triples sum to almost exactly 1000. I will sample groups and close the tightest each time.',
      ],
      details: [
        'Seed each bin with the largest item left, so the hard items do not pile up at the end.',
        'A sample draws six random items and keeps those that fit.',
        'The same item can be drawn twice, so check the group before adding it.',
        'Stop early on a perfect fill.',
        'The last bins will be looser, as there are few items left to choose from.',
      ],
      weaknesses: [],
      knobs: [effort('SAMPLES', [60, 200, 800]), SEED],
    },
  ],
}
