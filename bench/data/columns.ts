/** Flint's columns in order. `json` is heavy text, held as bytes to keep it off the JavaScript heap. */
export const COLUMNS = {
  id: 'string',
  source: 'string',
  run: 'string',
  rollout: 'int32',
  trained_on: 'bool',
  file: 'string',
  line: 'int32',
  pid: 'string',
  problem_split: 'string',
  in_signal34: 'bool',
  n_agents: 'int32',
  budget: 'int64',
  harness: 'string',
  final_score: 'float64',
  n_submissions: 'int32',
  best_provisional: 'float64',
  best_final: 'float64',
  n_turns: 'int32',
  generated_tokens: 'int64',
  model: 'string',
  base_model: 'string',
  settings: 'string',
  code_commits: 'string',
  system_prompt: 'string',
  first_user_messages: 'string',
  submissions: 'json',
  trace: 'json',
} as const

interface Cells {
  string: string
  json: Uint8Array
  int32: number
  int64: bigint
  float64: number | null
  bool: boolean | null
}

export type ColumnType = keyof Cells
export type Row = { [Name in keyof typeof COLUMNS]: Cells[(typeof COLUMNS)[Name]] }

export function textBytes(row: Row): number {
  return row.trace.length + row.submissions.length
}
