/** The parts of a Flint trace that the sample writes, under the dataset's own field names. */

export interface TurnFlags {
  format_error?: true
  restart?: true
  idle_finish?: true
  dup_submit?: true
  output_redacted?: true
}

export interface Turn extends TurnFlags {
  step: number
  text: string
  cut: boolean
  tokens: number
  dropped: number
  think_s: number
  t: number
  prompt_tokens: number
  completion_tokens: number
  finish_reason: string
  round?: number
  order?: number
  command?: string
  returncode?: number
  output?: string
  exception?: string
  seconds?: number
}

export interface Submission {
  agent: string
  owner?: string
  round: number
  step?: number
  file: string
  status: 'done' | 'compile error' | 'infra error'
  prov: number
  final: number
  infra: boolean
  sha: string
  rev?: string
  code: string
  cases?: number[]
  case_info?: string[]
}

export interface AgentTrace {
  name: string
  exit: 'TokensExceeded'
  steps: number
  generated: number
  dropped: number
  submits: number
  posts: number
  restarts: number
  dup_submits: number
  turns: Turn[]
}

export type BoardEntry = [round: number, agent: string, text: string]
export type Adoption = [round: number, agent: string, source: string]

export interface Trace {
  time: number
  eval: true
  game: 'agent_long'
  harness: string
  label: string
  S: number
  n: number
  budget: number
  rounds: number
  shared_case: boolean
  n_cases: number
  submissions: Submission[]
  best: Omit<Submission, 'code'> | null
  auto_submission: Submission | null
  auto_submissions?: Submission[]
  adoptions?: Adoption[]
  repos?: string
  post?: string
  board: BoardEntry[]
  blame: Record<string, number>
  git_log: string
  agents: AgentTrace[]
}
