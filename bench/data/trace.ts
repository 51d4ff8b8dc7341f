import type { Agent, Game } from './game.ts'
import { selectBest, type Submission } from './judge.ts'

/** The fields that the row's other columns repeat. */
export interface Trace extends Record<string, unknown> {
  harness: string
  S: number
  submissions: Submission[]
  best: object | null
  auto_submission: object | null
  auto_submissions?: object[]
}

/** A finished game under Flint's field names. */
export function toTrace(game: Game): Trace {
  const isTeam = game.agents.length > 1
  const best = selectBest(game.submissions)
  const autoSubmissions = game.agents.map((agent) => ({
    agent: 'auto',
    owner: isTeam ? agent.name : undefined,
    round: game.round,
    ...game.judgeProgram(agent),
    cases: undefined,
    case_info: undefined,
  }))
  return {
    time: game.clock,
    eval: true,
    game: 'agent_long',
    harness: isTeam ? 'synthetic-long-budget-fresh-own-mustpost' : 'synthetic-long-budget-fresh',
    label: `problems/${game.plan.problem}`,
    S: best?.final ?? 0,
    n: game.agents.length,
    budget: game.plan.budget,
    rounds: game.round,
    shared_case: game.caseCount === 1,
    n_cases: game.caseCount,
    submissions: game.submissions,
    best: best ? { ...best, code: undefined } : null,
    auto_submission: autoSubmissions[0] ?? null,
    ...(isTeam && { auto_submissions: autoSubmissions, adoptions: game.adoptions, repos: 'own', post: 'submit' }),
    board: game.board,
    blame: best ? { [best.agent]: 1 } : {},
    git_log: best ? `${best.sha} ${best.agent}\\n` : '',
    agents: game.agents.map((agent) => toAgentRecord(game, agent)),
  }
}

function toAgentRecord(game: Game, agent: Agent): object {
  return {
    name: agent.name,
    exit: agent.generated < game.plan.budget ? 'WallExceeded' : 'TokensExceeded',
    steps: agent.turns.length,
    generated: agent.generated,
    dropped: agent.dropped,
    submits: game.submissions.filter((submission) => submission.agent === agent.name).length,
    posts: game.board.filter(([, author]) => author === agent.name).length,
    restarts: agent.restarts,
    turns: agent.turns,
  }
}
