// Builders of synthetic rows with CalibForge's columns.
import { parquetWriteBuffer, type ColumnSource, type SchemaElement } from 'hyparquet-writer'

type Fields = Record<string, unknown>

interface Options extends Fields {
  /** One for each reply. */
  owners: (string | null)[]
  /** The reply, counted from 1, that the harness can't parse. */
  garbled?: number
  isRendered?: boolean
  text?(): string
}

const optional = (names: string, type: Omit<SchemaElement, 'name'>): SchemaElement[] =>
  names.split(' ').map((name) => ({ name, repetition_type: 'OPTIONAL', ...type }))
const texts = (names: string): SchemaElement[] => optional(names, { type: 'BYTE_ARRAY', converted_type: 'UTF8' })
const list = (name: string): SchemaElement[] => [
  ...optional(name, { converted_type: 'LIST', num_children: 1 }),
  { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
]

const LIGHT = [
  ...texts('harness player variant pool run source student_model task_id trial_name session_id'),
  ...optional('reward', { type: 'DOUBLE' }),
  ...optional('passed', { type: 'BOOLEAN' }),
  ...texts('failure_cause exception_type router_ending takeover_trigger'),
  ...optional('takeover_turn n_turns n_student_turns n_teacher_turns n_repairs n_assists', { type: 'INT32' }),
]
const HEAVY = ['messages', 'rendered_text', 'rendered_turn_owners']

export const CALIBFORGE_SCHEMA: SchemaElement[] = [
  { name: 'schema', num_children: LIGHT.length + HEAVY.length },
  ...LIGHT,
  ...list('messages'),
  ...optional('element', { num_children: 6 }),
  ...texts('role content reasoning_content tool_calls tool_call_id owner'),
  ...texts('rendered_text'),
  ...list('rendered_turn_owners'),
  ...texts('element'),
]

export function calibForgeRow(
  id: string,
  { owners, garbled, isRendered, text = () => 'Some text.', ...fields }: Options,
): Fields {
  const isTerminus = (fields.harness ?? 'terminus-2') === 'terminus-2'
  const exchange = (owner: string | null, index: number): Fields[] => {
    const reply = { role: 'assistant', reasoning_content: text(), owner }
    const command = `make step${index + 1}`
    if (index + 1 === garbled)
      return [
        { ...reply, content: '{"analysis": "I' },
        { role: 'user', content: 'Bad JSON.' },
      ]
    if (isTerminus) {
      const commands = [{ keystrokes: `${command}\n`, duration: 1 }]
      const content = JSON.stringify({ analysis: 'It is not built.', plan: 'Build it.', commands })
      return [
        { ...reply, content },
        { role: 'user', content: `New Terminal Output:\n${text()}` },
      ]
    }
    const call = { id: `c${index}`, function: { name: 'bash', arguments: JSON.stringify({ command }) } }
    return [
      { ...reply, content: '', tool_calls: JSON.stringify([call]) },
      { role: 'tool', tool_call_id: call.id, content: `<returncode>2</returncode>\n<output>\n${text()}</output>` },
    ]
  }
  const messages: Fields[] = [{ role: 'user', content: `Make it build. ${text()}` }, ...owners.flatMap(exchange)]
  const played = (name: string): number => owners.filter((owner) => owner === name).length
  const takeover = owners.lastIndexOf('student') + 2
  const hasTakeover = takeover > 1 && takeover <= owners.length
  const passed = fields.passed ?? false
  return {
    harness: 'terminus-2',
    player: 'relay',
    variant: 'first',
    pool: 'train',
    run: 'synthetic',
    source: isRendered ? 'jupiter_rendered' : 'horizon_trial',
    task_id: id.split('__')[0],
    trial_name: id,
    session_id: `session-${id}`,
    reward: Number(passed),
    passed,
    failure_cause: passed ? null : 'tests_failed',
    takeover_trigger: hasTakeover ? 'loop' : null,
    takeover_turn: hasTakeover ? takeover : null,
    n_turns: owners.length,
    n_student_turns: played('student'),
    n_teacher_turns: played('teacher'),
    n_repairs: 0,
    n_assists: 0,
    messages: isRendered ? [] : messages,
    rendered_text: isRendered ? messages.map(rendered).join('') : null,
    rendered_turn_owners: isRendered ? owners : null,
    ...fields,
  }
}

function rendered({ role, content, reasoning_content: reasoning }: Fields): string {
  const thought = reasoning ? `<|start_think|>${reasoning}<|end_think|>` : ''
  return `<|start_header_id|>${role}<|end_header_id|>\n\n${thought}${content}<|eot_id|>`
}

export function columnsOf(rows: Fields[]): ColumnSource[] {
  return [...LIGHT.map(({ name }) => name), ...HEAVY].map((name) => ({
    name,
    data: rows.map((row) => row[name] ?? null),
    ...(HEAVY.includes(name) && { encoding: 'PLAIN', statistics: false }),
  }))
}

export function calibForgeParquet(rows: Fields[], pageSize?: number): Uint8Array {
  return new Uint8Array(parquetWriteBuffer({ schema: CALIBFORGE_SCHEMA, columnData: columnsOf(rows), pageSize }))
}
