import { isObject, toJson, unwrapJson } from '../../lib/json.ts'
import { asText } from '../../lib/loose.ts'
import type { Part, Turn } from '../../model/episode.ts'
import { splitReasoning } from '../reasoning.ts'
import { readCall, readMessage, type Message, type ToolCall } from './message.ts'

const SHELL_TOOLS = /^(bash|shell|sh|terminal|execute_bash|run_command)$/i

/** A call that is waiting for its result. */
interface OpenCall {
  id?: string
  part: Part
  /** Written in the reply's text, so its result comes back as a user message. */
  inline: boolean
}

/** Each reply begins a turn, which also takes everything up to the next reply. What precedes the first is the prompt. */
export function readConversation(stored: unknown[]): { prompt: Part[]; turns: Turn[] } {
  const prompt: Part[] = []
  const turns: Turn[] = []
  let parts = prompt
  let raw: unknown[] = []
  let open: OpenCall[] = []

  const addResult = (text: string, callId: string | undefined): void => {
    const named = open.find((call) => callId !== undefined && call.id === callId)
    const call = named ?? open.find((candidate) => callId === undefined || candidate.id === undefined)
    open = open.filter((other) => other !== call)
    // One unnamed result may answer several calls, so it can't be put under the first.
    const position = call && (named || !call.inline) ? parts.indexOf(call.part) + 1 : parts.length
    parts.splice(position, 0, { kind: 'output', text })
  }

  for (const entry of stored) {
    const record = unwrapJson(entry)
    const message = readMessage(record)
    if (message.speaker === 'assistant') {
      ;({ parts, open } = readReply(message))
      raw = []
      turns.push({ agent: 0, number: turns.length + 1, round: turns.length + 1, parts, marks: [], raw })
    } else {
      for (const result of message.results) addResult(result.text, result.callId)
      const answersInlineCall = message.speaker === 'user' && open.some((call) => call.inline)
      if (message.speaker === 'tool' || answersInlineCall) addResult(message.text, message.callId)
      else if (message.text || message.results.length === 0) parts.push({ kind: message.speaker, text: message.text })
    }
    raw.push(record)
  }
  return { prompt, turns }
}

function readReply(message: Message): { parts: Part[]; open: OpenCall[] } {
  const { reasoning, answer } = splitReasoning(message.text)
  const parts: Part[] = []
  const open: OpenCall[] = []
  const addText = (kind: Part['kind'], text: string): void => {
    if (text.trim()) parts.push({ kind, text })
  }
  const addCall = (call: ToolCall, inline: boolean): void => {
    const part = commandPart(call)
    parts.push(part)
    open.push({ id: call.id, part, inline })
  }

  addText('reasoning', message.reasoning)
  addText('reasoning', reasoning)
  let copied = 0
  for (const block of answer.matchAll(/<tool_call>((?:(?!<tool_call>).)*?)<\/tool_call>/gs)) {
    const call = unwrapJson(block[1])
    // A call that doesn't parse stays in the text, as the model wrote it.
    if (!isObject(call)) continue
    addText('message', answer.slice(copied, block.index))
    addCall(readCall(call), true)
    copied = block.index + block[0].length
  }
  addText('message', answer.slice(copied))
  for (const call of message.calls) addCall(call, false)
  return { parts, open }
}

/** Arguments are listed by name, with text as it would be typed: code inside JSON is unreadable. */
function commandPart({ name, arguments: given }: ToolCall): Part {
  if (!isObject(given)) return { kind: 'command', tool: name, text: asText(given) ?? '' }
  const entries = Object.entries(given)
  const [only] = entries
  if (entries.length === 1 && SHELL_TOOLS.test(name) && typeof only![1] === 'string') {
    return { kind: 'command', text: only![1] }
  }
  const lines = entries.map(([key, value]) => {
    const text = typeof value === 'string' ? value : toJson(value)
    return `${key}:${text.includes('\n') ? '\n' : ' '}${text}`
  })
  return { kind: 'command', tool: name, text: lines.join('\n') }
}
