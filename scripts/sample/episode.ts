import { Agent } from './agent.ts'
import { range } from './arrays.ts'
import { Chat } from './chat.ts'
import { Harness } from './harness.ts'
import { caseCount, type Judge } from './judge.ts'
import { round } from './numbers.ts'
import type { Plan } from './plans.ts'
import { Random } from './random.ts'
import { blame } from './revision.ts'
import type { Submission, Trace } from './trace.ts'

function withoutCode({ code: _code, ...rest }: Submission): Omit<Submission, 'code'> {
  return rest
}

/** Plays one synthetic episode, starting at `startedAt` in epoch seconds. */
export function playEpisode(plan: Plan, judge: Judge, startedAt: number): Trace {
  const harness = new Harness(plan, judge)
  const random = new Random(`${plan.seed}/order`)
  const chats = range(plan.agents).map((index) => new Chat(new Agent(`agent${index + 1}`, harness)))
  let clock = startedAt

  while (chats.some((chat) => chat.working)) {
    harness.round++
    // Agents think in parallel; their commands then run one after another.
    let order = 0
    let thinkingEnds = clock
    let commandSeconds = 0
    for (const chat of random.shuffled(chats.filter(({ working }) => working))) {
      const turn = chat.takeTurn(order, clock)
      if (turn.command !== undefined) order++
      thinkingEnds = Math.max(thinkingEnds, turn.t)
      commandSeconds += turn.seconds ?? 0
    }
    clock = thinkingEnds + commandSeconds
  }

  const best = harness.best()
  const autos = chats.flatMap(({ agent }) => harness.autoSubmission(agent.name, agent.revision))
  const submissions = harness.entries.map((entry) => entry.submission)
  return {
    time: round(clock, 1),
    eval: true,
    game: 'agent_long',
    harness: harness.tag,
    label: `problems/${plan.problem.pid}`,
    S: best?.submission.final ?? 0,
    n: plan.agents,
    budget: plan.budget,
    rounds: harness.round,
    shared_case: plan.problem.sharedCase,
    n_cases: caseCount(plan.problem),
    submissions,
    best: best ? withoutCode(best.submission) : null,
    auto_submission: autos[0] ?? null,
    ...(plan.agents > 1 && { auto_submissions: autos, adoptions: harness.adoptions, repos: 'own', post: 'submit' }),
    board: harness.posts.map((post) => post.entry),
    blame: best ? blame(best.revision) : {},
    git_log: submissions
      .map(({ rev, agent, step }) => `${rev?.slice(0, 7)} ${agent}, step ${step}\n`)
      .toReversed()
      .join(''),
    agents: chats.map((chat) => chat.toTrace()),
  }
}
