import { range } from '../../scripts/sample/arrays.ts'
import { points } from '../../scripts/sample/numbers.ts'
import { escapeText } from './escaped-json.ts'
import type { FastRandom } from './fast-random.ts'
import { judge, type Submission, type Verdict } from './judge.ts'
import type { Plan } from './plans.ts'
import { chooseStyle, type Style } from './style.ts'
import type { TextPool } from './text-pool.ts'

const MAX_TURN_TOKENS = 20_000
const MAX_CONTEXT_TOKENS = 45_000
const MAX_OUTPUT_LENGTH = 19_000
const TOKENS_PER_SECOND = 50
const PROGRAM_START = escapeText('// Synthetic program\n#include "state.h"\n\n')
const PROGRAM_END = escapeText('int main() { return solve(std::cin); }\n')
const COMPILER_ERROR = escapeText('solution.cpp: \u001b[31merror:\u001b[0m ‘totl’ was not declared\n')

interface Action {
  command: string
  output: string
  returncode?: number
  exception?: string
  restart?: true
  idle_finish?: true
}

export interface Agent {
  name: string
  functions: string[]
  turns: object[]
  generated: number
  contextTokens: number
  dropped: number
  restarts: number
  mustPost: boolean
}

/** Plays one synthetic episode. Every string that it holds is already escaped for JSON. */
export class Game {
  readonly plan: Plan
  readonly agents: Agent[]
  readonly caseCount: number
  readonly submissions: Submission[] = []
  readonly board: [round: number, agent: string, text: string][] = []
  readonly adoptions: [round: number, agent: string, source: string][] = []
  round = 0
  clock: number
  private readonly pool: TextPool
  private readonly random: FastRandom
  private readonly style: Style
  private readonly scoreCeiling: number

  constructor(plan: Plan, pool: TextPool, random: FastRandom) {
    this.plan = plan
    this.pool = pool
    this.random = random
    this.style = chooseStyle(plan, random)
    this.clock = 1_790_000_000 + random.int(0, 3_000_000)
    this.caseCount = plan.problem % 12 === 5 ? 1 : 10
    this.scoreCeiling = (0.1 + (plan.problem % 7) / 10) * (0.6 + 0.4 * plan.skill) * random.between(0.7, 1.1)
    this.agents = range(plan.agents).map((index) => ({
      name: `agent${index + 1}`,
      functions: range(this.style.programFunctions).map(() => random.pick(pool.functions)),
      turns: [],
      generated: 0,
      contextTokens: 0,
      dropped: 0,
      restarts: 0,
      mustPost: false,
    }))
  }

  play(): void {
    while (this.round < this.style.maxRounds) {
      const working = this.agents.filter((agent) => agent.generated < this.plan.budget)
      if (working.length === 0) return
      this.round++
      let order = 0
      for (const agent of this.random.shuffled(working)) {
        if (this.takeTurn(agent, order) === 'ran') order++
      }
    }
  }

  judgeProgram(agent: Agent): Verdict {
    return judge(program(agent), this.caseCount, this.scoreCeiling)
  }

  private takeTurn(agent: Agent, order: number): 'ran' | 'malformed' {
    const { random, style } = this
    const wanted = random.chance(style.runaway) ? Infinity : 1 + Math.floor(random.exponential(style.meanTurnTokens))
    const tokens = Math.min(wanted, MAX_TURN_TOKENS, this.plan.budget - agent.generated)
    const cut = tokens < wanted
    const reasoning = `<think>${this.prose(tokens * style.charactersPerToken)}${cut ? '' : '</think>'}`
    const turn = this.spendTokens(agent, tokens, cut)
    if (cut || random.chance(0.02)) {
      agent.turns.push({ ...turn, text: reasoning, format_error: true })
      return 'malformed'
    }
    const action = this.act(agent)
    const text = `${reasoning}${this.prose(0)}\\n\\n\`\`\`mswea_bash_command\\n${action.command}\\n\`\`\``
    const seconds = random.int(1, 3000) / 1000
    agent.turns.push(
      Object.assign(turn, { text, round: this.round, order, returncode: 0, exception: '', seconds }, action),
    )
    return 'ran'
  }

  private spendTokens(agent: Agent, tokens: number, cut: boolean): object {
    if (agent.contextTokens > MAX_CONTEXT_TOKENS) {
      agent.contextTokens = Math.floor(agent.contextTokens * 0.7)
      agent.dropped++
    }
    const promptTokens = 1000 + agent.contextTokens
    agent.contextTokens += tokens
    agent.generated += tokens
    this.clock += Math.ceil(tokens / TOKENS_PER_SECOND)
    return {
      step: this.round,
      cut,
      tokens,
      used: promptTokens + tokens,
      dropped: agent.dropped,
      think_s: tokens / TOKENS_PER_SECOND,
      t: this.clock,
      prompt_tokens: promptTokens,
      completion_tokens: tokens,
      cached_tokens: null,
      finish_reason: cut ? 'length' : 'stop',
    }
  }

  private act(agent: Agent): Action {
    const { random, style } = this
    if (agent.mustPost) return this.post(agent)
    if (random.chance(style.submit)) return this.submit(agent)
    if (random.chance(style.edit)) return this.edit(agent)
    if (this.agents.length > 1 && random.chance(0.04)) return this.adopt(agent)
    if (random.chance(0.015)) return restart(agent)
    if (random.chance(0.15)) return { command: 'make solution', output: COMPILER_ERROR, returncode: 2 }
    if (random.chance(0.03))
      return { command: './solution < huge.txt', output: '', returncode: -1, exception: 'Timed out' }
    const length = random.exponential(style.meanOutputLength) * (random.chance(0.01) ? 20 : 1)
    return { command: './try-seeds.sh', output: this.pool.logLines.take(random, Math.min(length, MAX_OUTPUT_LENGTH)) }
  }

  private submit(agent: Agent): Action {
    const verdict = this.judgeProgram(agent)
    this.submissions.push({ agent: agent.name, round: this.round, step: this.round, ...verdict })
    agent.mustPost = this.agents.length > 1
    return { command: 'submit', output: `${verdict.status}: provisional score ${points(verdict.prov)}\\n` }
  }

  private edit(agent: Agent): Action {
    agent.functions[this.random.int(0, agent.functions.length - 1)] = this.random.pick(this.pool.functions)
    return { command: `cat <<'CPP' > solution.cpp\\n${program(agent)}CPP`, output: '' }
  }

  private post(agent: Agent): Action {
    const message = this.prose(0)
    agent.mustPost = false
    this.board.push([this.round, agent.name, message])
    return { command: `post ${message}`, output: 'On the board.\\n' }
  }

  private adopt(agent: Agent): Action {
    const source = this.random.pick(this.agents.filter((other) => other !== agent))
    agent.functions = [...source.functions]
    this.adoptions.push([this.round, agent.name, source.name])
    return { command: `git show ${source.name}:solution.cpp > solution.cpp`, output: '' }
  }

  private prose(length: number): string {
    return this.pool.prose.take(this.random, length)
  }
}

function program(agent: Agent): string {
  return PROGRAM_START + agent.functions.join('') + PROGRAM_END
}

function restart(agent: Agent): Action {
  agent.restarts++
  agent.contextTokens = 0
  agent.dropped = 0
  return {
    command: 'echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT',
    output: 'Starting a fresh chat.\\n',
    idle_finish: true,
    restart: true,
  }
}
