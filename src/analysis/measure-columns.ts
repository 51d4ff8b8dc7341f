import { queryOfColumn } from '../episode/find.ts'
import type { Column } from '../table/table.ts'

// These names are SQL's too, and so a promise.

const columns = <Name extends string>(kinds: Record<Name, Column['kind']>): (Column & { name: Name })[] =>
  Object.entries(kinds).map(([name, kind]) => ({ name: name as Name, kind: kind as Column['kind'] }))

export const MEASURE_COLUMNS = columns({
  submit_attempts: 'integer',
  repeated_submissions: 'integer',
  repeat_rate: 'number',
  compile_errors: 'integer',
  failed_commands: 'integer',
  cut_turns: 'integer',
  restarts: 'integer',
  reasoning_share: 'number',
  longest_command_run: 'integer',
  tokens_to_first_submission: 'integer',
  tokens_to_best_submission: 'integer',
})

/** Whether a scan or a search would add a column of this name. */
export function isScanColumn(name: string): boolean {
  return queryOfColumn(name) !== undefined || MEASURE_COLUMNS.some((column) => column.name === name)
}

export const TURN_COLUMNS = columns({
  id: 'text',
  agent: 'text',
  turn: 'integer',
  round: 'integer',
  owner: 'text',
  tool: 'text',
  command: 'text',
  exit_code: 'integer',
  failed: 'boolean',
  cut: 'boolean',
  format_error: 'boolean',
  restart: 'boolean',
  tokens: 'integer',
  prompt_tokens: 'integer',
  seconds: 'number',
  reasoning_characters: 'integer',
  output_characters: 'integer',
})

export const SUBMISSION_COLUMNS = columns({
  id: 'text',
  submission: 'integer',
  agent: 'text',
  turn: 'integer',
  status: 'text',
  provisional: 'number',
  final: 'number',
  counted: 'boolean',
  repeat_of: 'integer',
  code_characters: 'integer',
})

export type RowOf<Columns extends { name: string }[]> = Record<
  Columns[number]['name'],
  string | number | boolean | undefined
>
