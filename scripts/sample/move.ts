import type { TurnFlags } from './trace.ts'

export interface Outcome {
  output: string
  returncode?: number
  exception?: string
  seconds?: number
  flags?: TurnFlags
}

/** One reply of an agent. `run` is called only if the reply fits the budget and is well formed. */
export interface Move {
  thought: string
  say: string
  command: string
  run: () => Outcome
}

/** A stretch of behaviour. It resumes after a `yield` only once that move has run. */
export type Moves<Result = void> = Generator<Move, Result, void>
