import { at, range, sum } from '../arrays.ts'
import { effort, type Problem, requirePermutation, SEED, type TestCase, toInput } from './problem.ts'

const JOBS = 30
const MACHINES = 10

export const flowShop: Problem = {
  pid: '104',
  title: 'Flow-shop scheduling',
  split: 'val40',
  sharedCase: false,
  sourceFile: 'flow-shop.cpp',
  statement: String.raw`Each of $n$ jobs passes through machines $1, \dots, m$ in turn, and every machine takes the jobs in the same order $\pi$. The $i$-th job leaves machine $k$ at $C_{i,k} = \max(C_{i-1,k}, C_{i,k-1}) + p_{\pi_i,k}$. Minimise the **makespan** $C_{n,m}$.

## Input

The first line holds $n = 30$ and $m = 10$. Each of the next $n$ lines holds a job's $m$ times, $1 \le p_{j,k} \le 99$.

## Output

A permutation of $1, \dots, n$.`,
  objective: 'makespan',
  goal: 'min',
  halfGap: 0.035,
  firstLook: '30 jobs on 10 machines, so scoring a whole order takes only 300 steps.',
  byHand: (times, index) =>
    `Job ${index + 1} takes ${times.join(' + ')} = ${sum(times)} in all. Its slowest stage is machine ${times.indexOf(Math.max(...times)) + 1}, at ${Math.max(...times)}, so the job after it may have to wait there.`,
  generate(random): TestCase {
    const jobs = range(JOBS).map(() => range(MACHINES).map(() => random.int(1, 99)))
    return {
      input: toInput([[JOBS, MACHINES], ...jobs]),
      measure(order): number {
        requirePermutation(order, JOBS)
        const done = range(MACHINES + 1).fill(0)
        for (const job of order) {
          for (const [machine, time] of at(jobs, job - 1).entries()) {
            done[machine + 1] = Math.max(at(done, machine + 1), at(done, machine)) + time
          }
        }
        return at(done, MACHINES)
      },
    }
  },
  rungs: [
    {
      name: 'longest job first',
      ideas: [
        'Any order is valid. Longest job first is a common rule and gives me a baseline.',
        'I will begin by sorting on total processing time, mostly to test the I/O.',
      ],
      details: ['Sum each row while reading it.', 'Job numbers count from 1 in the output.'],
      weaknesses: [
        'Total time says nothing about which machine a job is slow on, and that is what causes waiting.',
        'Opening with the longest job leaves the later machines idle for as long as possible.',
      ],
      knobs: [],
    },
    {
      name: "Palmer's rule",
      ideas: [
        "Jobs that are quick on the early machines should go first, to fill the line. Palmer's slope index captures that.",
        "Johnson's rule solves two machines; Palmer's index extends the idea to ten with a single sort.",
      ],
      details: [
        'Weight machine k by 2k - m + 1, from -9 up to 9.',
        'A high index means short early and long late.',
        'Sort by decreasing index.',
      ],
      weaknesses: [
        'The index scores each job alone. It never evaluates a schedule, so it cannot see how neighbours interlock.',
        'The middle machines get almost no weight in the index, though any of them can be the bottleneck.',
      ],
      knobs: [],
    },
    {
      name: 'NEH insertion',
      ideas: [
        'NEH is the strongest simple construction: take the jobs longest first and insert each where the partial makespan is lowest.',
        'I will build the order by insertion, trying every position for each job and scoring it with the real recurrence.',
      ],
      details: [
        'The makespan needs one rolling row of completion times.',
        'Put the new job at the front and swap it along, to visit every position.',
        'That is about 465 evaluations of at most 300 steps each.',
        "Taillard's speed-up is not needed at this size.",
      ],
      weaknesses: [
        'NEH fixes the relative order of the early jobs before it has seen the rest.',
        'Each insertion is best for a partial schedule, and none is revisited once the schedule is complete.',
      ],
      knobs: [],
    },
    {
      name: 'iterated greedy',
      ideas: [
        'Iterated greedy is the usual next level for flow shops: start from NEH, pull out a few jobs, and reinsert each at its best place.',
        'I will loop on the NEH insertion step: remove some random jobs, put them back greedily, and keep the order unless it is worse.',
      ],
      details: [
        'The same insertBest() serves for the construction and for the repair.',
        'One reinsertion is 30 evaluations, about 9,000 steps.',
        'Many orders share a makespan, so accept ties to keep moving.',
        'Work on a copy, so that a rejected round needs no undo.',
        'Count rounds instead of reading the clock, so my run and the judge agree.',
      ],
      weaknesses: [],
      knobs: [
        effort('ROUNDS', [40, 120, 400]),
        {
          name: 'REMOVED',
          values: [2, 4, 6],
          raise: 'With few jobs removed, they mostly go back where they were.',
          lower: 'Removing many jobs wrecks the order, so most rounds are rejected.',
        },
        SEED,
      ],
    },
  ],
}
