import type { Agent } from './agent.ts'
import { sum } from './arrays.ts'
import { policy } from './behaviour/policy.ts'
import type { Move, Moves } from './move.ts'
import { round } from './numbers.ts'
import { firstUserMessage, SYSTEM_PROMPT } from './prompts.ts'
import type { AgentTrace, Turn } from './trace.ts'

const CHARS_PER_TOKEN = 3.5
const TOKENS_PER_SECOND = 45
const SHOWN_OUTPUT_CHARS = 10_000
/** An overfull chat is trimmed to this share of the context. */
const LOW_WATER = 0.75

function tokensIn(chars: number): number {
  return Math.ceil(chars / CHARS_PER_TOKEN)
}

/** Turns one agent's moves into recorded turns, under the budget, the turn limit and the context limit. */
export class Chat {
  readonly agent: Agent
  readonly turns: Turn[] = []
  private readonly moves: Moves
  private readonly promptChars: number
  /** The size of each step still in the chat. */
  private stepChars: number[] = []
  private dropped = 0
  private generated = 0
  private retry: Move | undefined

  constructor(agent: Agent) {
    this.agent = agent
    this.moves = policy(agent)
    this.promptChars = SYSTEM_PROMPT.length + firstUserMessage(agent.plan, agent.name).length
  }

  get working(): boolean {
    return this.generated < this.agent.plan.budget
  }

  takeTurn(order: number, startedAt: number): Turn {
    const { plan, random, harness } = this.agent
    const move = this.retry ?? this.nextMove()
    const malformed = !this.retry && move.command.length < 200 && this.agent.blunders(0.012)
    this.retry = undefined
    const fence = malformed ? 'bash' : 'mswea_bash_command'
    const reply = `<think>${move.thought}</think>${move.say}\n\n\`\`\`${fence}\n${move.command}\n\`\`\``
    const tokens = Math.min(tokensIn(reply.length), plan.turnLimit, plan.budget - this.generated)
    const cut = tokens < tokensIn(reply.length)
    const thinking = round((tokens / TOKENS_PER_SECOND) * (0.9 + 0.2 * random.next()), 1)

    this.dropOldSteps()
    const turn: Turn = {
      step: this.turns.length + 1,
      text: cut ? reply.slice(0, Math.floor(tokens * CHARS_PER_TOKEN)) : reply,
      cut,
      tokens,
      dropped: this.dropped,
      think_s: thinking,
      t: round(startedAt + thinking, 1),
      prompt_tokens: tokensIn(this.chatChars()),
      completion_tokens: tokens,
      finish_reason: cut ? 'length' : 'stop',
    }
    if (cut || malformed) {
      turn.format_error = true
      if (!cut) this.retry = { ...move, thought: 'Nothing ran, because I used the wrong fence. Same command again.' }
    } else {
      const { output, returncode = 0, exception = '', seconds = 0.02, flags } = move.run()
      const { command } = move
      Object.assign(turn, { round: harness.round, order, command, returncode, output, exception, seconds, ...flags })
    }

    this.generated += tokens
    this.turns.push(turn)
    this.stepChars.push(turn.text.length + Math.min(turn.output?.length ?? 0, SHOWN_OUTPUT_CHARS))
    if (turn.restart) {
      this.stepChars = []
      this.dropped = 0
    }
    return turn
  }

  toTrace(): AgentTrace {
    const { name, harness } = this.agent
    return {
      name,
      exit: 'TokensExceeded',
      steps: this.turns.length,
      generated: this.generated,
      dropped: this.dropped,
      submits: harness.entries.filter(({ submission }) => submission.agent === name).length,
      posts: harness.posts.filter(({ entry }) => entry[1] === name).length,
      restarts: this.turns.filter((turn) => turn.restart).length,
      dup_submits: this.turns.filter((turn) => turn.dup_submit).length,
      turns: this.turns,
    }
  }

  private nextMove(): Move {
    const next = this.moves.next()
    if (next.done) throw new Error(`${this.agent.name} ran out of moves in ${this.agent.plan.seed}`)
    return next.value
  }

  private chatChars(): number {
    return this.promptChars + sum(this.stepChars)
  }

  private dropOldSteps(): void {
    const { contextChars } = this.agent.plan
    if (this.chatChars() <= contextChars) return
    while (this.stepChars.length > 1 && this.chatChars() > LOW_WATER * contextChars) {
      this.stepChars.shift()
      this.dropped++
    }
  }
}
