import { maxBy, sum } from '../../scripts/sample/arrays.ts'
import { sha1 } from '../../scripts/sample/random.ts'
import type { Row } from './columns.ts'
import { joinEscaped } from './escaped-json.ts'
import { FastRandom } from './fast-random.ts'
import { Game } from './game.ts'
import { HELD_OUT_PROBLEMS, SIGNAL_PROBLEMS, type Plan } from './plans.ts'
import type { TextPool } from './text-pool.ts'
import { toTrace } from './trace.ts'

const LINES_PER_FILE = 150

export function playRow(plan: Plan, index: number, pool: TextPool): Row {
  // One seed for the giant makes it the same episode in every set, so timings compare.
  const seed = plan.size === 'giant' ? 'giant' : `${plan.run}/${index}`
  const game = new Game(plan, pool, new FastRandom(seed))
  game.play()
  const trace = toTrace(game)
  const { submissions, auto_submission, auto_submissions = null, best } = trace
  const heldOut = plan.problem < HELD_OUT_PROBLEMS
  return {
    id: sha1(seed).slice(0, 16),
    source: plan.step === undefined ? 'eval' : 'rl_rollout',
    run: plan.run,
    rollout: plan.step ?? -1,
    trained_on: plan.trainedOn ?? null,
    file: `traces/agent_${1_000_000 + Math.floor(index / LINES_PER_FILE)}.jsonl`,
    line: index % LINES_PER_FILE,
    pid: String(plan.problem),
    problem_split: heldOut ? 'val40' : 'train67',
    in_signal34: !heldOut && plan.problem < HELD_OUT_PROBLEMS + SIGNAL_PROBLEMS,
    n_agents: plan.agents,
    budget: BigInt(plan.budget),
    harness: trace.harness,
    final_score: trace.S,
    n_submissions: submissions.length,
    best_provisional: maxBy(submissions, ({ prov }) => prov)?.prov ?? null,
    best_final: maxBy(submissions, ({ final }) => final)?.final ?? null,
    n_turns: sum(game.agents.map(({ turns }) => turns.length)),
    generated_tokens: BigInt(sum(game.agents.map(({ generated }) => generated))),
    model: plan.model,
    base_model: 'None: synthetic data',
    settings: JSON.stringify({ MA_LG_N: plan.agents, MA_LG_TOKENS: plan.budget, seed: 1 }),
    code_commits: JSON.stringify([sha1(plan.run)]),
    system_prompt: 'This episode is synthetic. Reply with one shell command.\n',
    first_user_messages: JSON.stringify(game.agents.map(({ name }) => briefing(name, plan.problem))),
    submissions: toBytes({ submissions, auto_submission, auto_submissions, best }),
    trace: toBytes(trace),
  }
}

function briefing(agent: string, problem: number): string {
  return `# Synthetic problem ${problem}\n\nAs ${agent}, find a cheap tour of $n = ${100 * (problem + 1)}$ towns. Put your C++ in solution.cpp.\n`
}

function toBytes(escaped: object): Uint8Array {
  return Buffer.from(joinEscaped(escaped), 'latin1')
}
