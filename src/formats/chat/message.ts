import { isObject, toJson, unwrapJson, type JsonObject } from '../../lib/json.ts'
import { asList, asObject, asText } from '../../lib/loose.ts'

export type Speaker = 'system' | 'user' | 'assistant' | 'tool'

export interface ToolCall {
  id?: string
  name: string
  arguments: unknown
}

/** One message, whichever of the chat dialects it was written in. */
export interface Message {
  speaker: Speaker
  text: string
  reasoning: string
  calls: ToolCall[]
  /** Results that came as parts of a message rather than as messages of their own. */
  results: { callId?: string; text: string }[]
  callId?: string
}

const SPEAKERS = new Map<string, Speaker>([
  ['system', 'system'],
  ['developer', 'system'],
  ['assistant', 'assistant'],
  ['gpt', 'assistant'],
  ['model', 'assistant'],
  ['ai', 'assistant'],
  ['function_call', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
  ['observation', 'tool'],
  ['ipython', 'tool'],
])

export function hasMessageFields(names: string[]): boolean {
  return (names.includes('role') && names.includes('content')) || (names.includes('from') && names.includes('value'))
}

export function isMessage(value: unknown): boolean {
  return isObject(value) && hasMessageFields(Object.keys(value))
}

export function readMessage(stored: unknown): Message {
  const record = isObject(stored) ? stored : { content: stored }
  const role = asText(record.role ?? record.from)?.toLowerCase() ?? ''
  const content = record.content ?? record.value
  const message: Message = {
    speaker: SPEAKERS.get(role) ?? 'user',
    text: '',
    reasoning: asText(record.reasoning_content ?? record.reasoning ?? record.thinking) ?? '',
    calls: [],
    results: [],
    callId: asText(record.tool_call_id),
  }
  if (role === 'function_call') message.calls.push(...readCalls(content))
  else if (Array.isArray(content)) addTypedParts(message, content)
  else message.text = asText(content) ?? ''
  message.calls.push(...readCalls(record.tool_calls), ...readCalls(record.function_call))
  return message
}

function addTypedParts(message: Message, parts: unknown[]): void {
  const texts: string[] = []
  for (const stored of parts) {
    const part = isObject(stored) ? stored : { text: stored }
    if (part.type === 'thinking' || part.type === 'reasoning') {
      message.reasoning += asText(part.thinking ?? part.reasoning ?? part.text) ?? ''
    } else if (part.type === 'tool_use') message.calls.push(readCall(part))
    else if (part.type === 'tool_result') {
      message.results.push({ callId: asText(part.tool_use_id), text: readMessage({ content: part.content }).text })
    } else texts.push(asText(part.text) ?? toJson(part))
  }
  message.text = texts.join('\n')
}

function readCalls(stored: unknown): ToolCall[] {
  const calls = unwrapJson(stored)
  if (calls == null || calls === '' || calls === 'null') return []
  return (Array.isArray(calls) ? asList(calls) : [calls]).map((call) => readCall(unwrapJson(call)))
}

export function readCall(stored: unknown): ToolCall {
  if (!isObject(stored)) return { name: 'tool', arguments: stored }
  const inner = unwrapJson(stored.function)
  const call: JsonObject = isObject(inner) ? asObject(inner) : stored
  const name = asText(call.name ?? inner)
  return {
    id: asText(stored.id),
    name: name ?? 'tool',
    arguments: name === undefined ? stored : unwrapJson(call.arguments ?? call.input ?? call.parameters ?? call.args),
  }
}
