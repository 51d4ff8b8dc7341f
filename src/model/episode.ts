/** One episode, whatever format it came from. It lives in a worker; the page sees an outline and windows of it. */
export interface Episode {
  id: string
  /** A few words on the task and the run, for the header. */
  facts: string[]
  /** The stored score. Absent where the format has none; null where it should have one and doesn't. */
  score?: number | null
  agents: Agent[]
  prompt: Part[]
  /** Every agent's turns, in the order that they happened. */
  turns: Turn[]
  submissions: Submission[]
  /** Index of the submission that earned the score. */
  counted?: number
  /** What a reader should know before trusting the episode. */
  warnings: string[]
}

export interface Agent {
  name: string
}

export type PartKind = 'system' | 'user' | 'reasoning' | 'message' | 'command' | 'output'

/** A stretch of text of one kind, exactly as stored. */
export interface Part {
  kind: PartKind
  text: string
  /** Set where a prompt went to one agent of several. */
  agent?: number
  /** A command that isn't a shell line names its tool. */
  tool?: string
  exitCode?: number
  /** What the harness said went wrong, such as a time-out. */
  error?: string
}

export const MARKS = ['cut', 'formatError', 'failed', 'restart', 'repeat', 'post', 'adoption', 'redacted'] as const
export type Mark = (typeof MARKS)[number]

/** One model reply, and what came back before the next. */
export interface Turn {
  agent: number
  /** Counted from 1 for each agent. */
  number: number
  round: number
  parts: Part[]
  marks: Mark[]
  tokens?: number
  /** How long the command ran. */
  seconds?: number
  /** The record that the turn was read from, unknown fields included. */
  raw: unknown
}

export interface Submission {
  agent?: number
  /** Index into the episode's turns. */
  turn?: number
  file: string
  status?: string
  /** The judge did not run the tests. */
  failed: boolean
  /** The score that the agent was shown. */
  provisional?: number
  final?: number
  code?: string
}
