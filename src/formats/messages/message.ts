import type { Call } from '../../episode/episode.ts'
import { imageOf } from '../../lib/images.ts'
import { isObject, toJson, unwrapJson, type JsonObject } from '../../lib/json.ts'
import { asList, asObject, asText } from '../../lib/loose.ts'

export type Speaker = 'system' | 'user' | 'assistant' | 'tool'

export interface Content {
  text: string
  /** As `data:` addresses. */
  images: string[]
}

export interface ToolResult extends Content {
  callId?: string
  error?: string
}

/** One message, whichever of the chat dialects it was written in. */
export interface Message extends ToolResult {
  speaker: Speaker
  /** A role that we don't know, and read as the user's. */
  oddRole?: string
  reasoning: string
  calls: Call[]
  /** Results that came as parts of a message rather than as messages of their own. */
  results: ToolResult[]
  /** The reply ran into the token limit. */
  /** Undefined where the record doesn't say why it ended. */
  isCut?: boolean
}

const SPEAKERS = new Map<string, Speaker>(
  Object.entries({
    user: ['user', 'human'],
    system: ['system', 'developer', 'exit'],
    assistant: ['assistant', 'gpt', 'model', 'ai', 'agent', 'function_call', 'tool_call', 'response'],
    tool: ['tool', 'function', 'observation', 'ipython', 'function_call_output', 'function_response', 'tool_response'],
  }).flatMap(([speaker, roles]) => roles.map((role) => [role, speaker as Speaker] as const)),
)

export function hasMessageFields(names: string[]): boolean {
  const has = (...wanted: string[]): boolean => wanted.some((name) => names.includes(name))
  return (has('role') && has('content', 'text', 'tool_calls')) || (has('from') && has('value'))
}

export function isMessage(value: unknown): boolean {
  return isObject(value) && hasMessageFields(Object.keys(value))
}

/** OpenAI's Responses API has items with a type or an object in place of a role. */
function roleOf(record: JsonObject): string {
  return (
    asText(record.role ?? record.from ?? record.object ?? record.type)
      ?.trim()
      .toLowerCase() ?? ''
  )
}

export function speakerOf(stored: unknown): Speaker {
  return SPEAKERS.get(roleOf(asObject(stored))) ?? 'user'
}

export function readMessage(stored: unknown): Message {
  const record = isObject(stored) ? stored : { content: stored }
  const content = record.content ?? record.value ?? record.text ?? record.output ?? record.system_prompt
  const message: Message = {
    speaker: speakerOf(record),
    oddRole: SPEAKERS.has(roleOf(record)) ? undefined : roleOf(record) || undefined,
    text: '',
    images: [],
    reasoning: asText(record.reasoning_content ?? record.reasoning ?? record.thinking) ?? '',
    calls: [],
    results: [],
    callId: asText(record.tool_call_id ?? record.call_id),
    error: asText(asObject(record.error).message ?? record.error ?? record.tool_error),
    isCut: record.finish_reason == null ? undefined : record.finish_reason === 'length',
  }
  if (/^(function|tool)_call$/.test(roleOf(record))) message.calls.push(...readCalls(content ?? record))
  else addContent(message, content)
  message.calls.push(...readCalls(record.tool_calls), ...readCalls(record.function_call))
  if (record.refusal) addText(message, asText(record.refusal)!)
  return message
}

export function readContent(content: unknown): Content {
  const { text, images } = readMessage({ content })
  return { text, images }
}

function addText(message: Message, text: string): void {
  message.text += message.text ? `\n${text}` : text
}

function addContent(message: Message, content: unknown): void {
  if (!Array.isArray(content)) return addText(message, asText(content) ?? '')
  for (const stored of content) {
    const part: JsonObject = isObject(stored) ? stored : { text: stored }
    const type = asText(part.type) ?? ''
    if (type === 'thinking' || type === 'reasoning') {
      const thought = part.redacted ? part.summary : (part.thinking ?? part.reasoning ?? part.text ?? part.summary)
      message.reasoning += (message.reasoning && '\n\n') + readContent(thought).text
    } else if (type === 'tool_use' || type === 'function_call') message.calls.push(readCall(part))
    else if (type === 'tool_result') {
      const error = part.is_error ? 'The tool reported an error.' : undefined
      message.results.push({ callId: asText(part.tool_use_id), error, ...readContent(part.content) })
    } else if (type === 'message') addContent(message, part.content)
    else if (type.includes('image')) addImage(message, part)
    else addText(message, asText(part.text) ?? toJson(part))
  }
}

function addImage(message: Message, part: JsonObject): void {
  const source = asObject(part.source)
  const given = source.data
    ? `data:${asText(source.media_type)};base64,${asText(source.data)}`
    : (asObject(part.image_url).url ?? part.image_url ?? part.image ?? part.url ?? source.url ?? source.path)
  const image = imageOf(asObject(given).bytes ?? given)
  if (image) message.images.push(image)
  else addText(message, given ? `[image, not fetched: ${asText(given)}]` : '[image]')
}

function readCalls(stored: unknown): Call[] {
  const calls = unwrapJson(stored)
  if (calls == null || calls === '' || calls === 'null') return []
  return (Array.isArray(calls) ? asList(calls) : [calls]).map((call) => readCall(unwrapJson(call)))
}

export function readCall(stored: unknown): Call {
  if (!isObject(stored)) return { name: 'tool', arguments: stored }
  const inner = unwrapJson(stored.function)
  const call: JsonObject = isObject(inner) ? inner : stored
  const name = asText(call.name ?? call.function_name ?? inner)
  return {
    id: asText(stored.call_id ?? stored.tool_call_id ?? stored.id),
    name: name ?? 'tool',
    arguments: name === undefined ? stored : unwrapJson(call.arguments ?? call.input ?? call.parameters ?? call.args),
  }
}
