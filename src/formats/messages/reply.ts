import { isObject, toJson, unwrapJson } from '../../lib/json.ts'
import { asText } from '../../lib/loose.ts'
import type { Call, Part } from '../../episode/episode.ts'
import { splitReasoning } from '../../episode/reasoning.ts'
import { commandPart } from './command.ts'
import { readCall, type Message } from './message.ts'

/** A call that is waiting for its result. */
export interface OpenCall {
  id?: string
  part: Part
  /** Written in the reply's text, so its result comes back as a user message. */
  inline: boolean
}

export interface Reply {
  parts: Part[]
  open: OpenCall[]
  /** It is a Terminus-2 batch, so the next user message is the terminal, even if it has no command. */
  isBatch: boolean
}

const TAGGED_CALL = /<tool_call>((?:(?!<tool_call>).)*?)<\/tool_call>/gs
const FENCED_COMMAND = /```(?:mswea_bash_command|bash)[ \t]*\r?\n(.*?)\r?\n```/gs
const BATCH_KEYS = ['analysis', 'plan', 'commands', 'task_complete']

/** A fence is a command only where the harness ran it, which the caller can tell from what came next. */
export function readReply(message: Message, runsFence: boolean): Reply {
  const { reasoning, answer } = splitReasoning(message.text)
  const reply: Reply = { parts: [], open: [], isBatch: false }
  const addText = (kind: Part['kind'], text: string, label?: string): void => {
    if (text.trim()) reply.parts.push({ kind, text, label })
  }
  const addCall = (call: Call, inline: boolean): void => {
    const part = { ...commandPart(call), call: { ...call, isInText: inline } }
    reply.parts.push(part)
    reply.open.push({ id: call.id, part, inline })
  }
  let copied = 0
  const copyUpTo = (start: number, length: number): void => {
    addText('message', answer.slice(copied, start))
    copied = start + length
  }

  addText('reasoning', message.reasoning)
  if (reasoning !== message.reasoning) addText('reasoning', reasoning)
  const batch = findBatch(answer)
  if (batch) {
    const { analysis, plan, commands, task_complete: isComplete, ...others } = batch.value
    reply.isBatch = true
    copyUpTo(batch.start, batch.length)
    addText('message', asText(analysis) ?? '', 'analysis')
    addText('message', asText(plan) ?? '', 'plan')
    for (const command of commands as unknown[]) addCall({ name: 'bash_command', arguments: command }, true)
    if (isComplete === true || isComplete === 'true')
      reply.parts.push({ kind: 'command', tool: 'task complete', text: '' })
    if (Object.keys(others).length > 0) addText('message', toJson(others, 2))
  } else if (runsFence && message.calls.length === 0) {
    for (const fence of answer.matchAll(FENCED_COMMAND)) {
      copyUpTo(fence.index, fence[0].length)
      addCall({ name: 'bash', arguments: { command: fence[1] } }, true)
    }
  }
  for (const block of copied > 0 ? [] : answer.matchAll(TAGGED_CALL)) {
    const call = unwrapJson(block[1])
    // A call that doesn't parse stays in the text, as the model wrote it.
    if (!isObject(call)) continue
    copyUpTo(block.index, block[0].length)
    addCall(readCall(call), true)
  }
  addText('message', answer.slice(copied))
  if (message.images.length > 0) reply.parts.push({ kind: 'message', text: '', images: message.images })
  for (const call of message.calls) addCall(call, false)
  return reply
}

/** Terminus-2 allows other text around its JSON. */
function findBatch(answer: string): { value: Record<string, unknown>; start: number; length: number } | undefined {
  const start = answer.search(/\{\s*"(analysis|plan|commands|task_complete)"/)
  if (start < 0) return undefined
  const text = answer.slice(start, answer.lastIndexOf('}') + 1)
  const value = unwrapJson(text)
  const isBatch =
    isObject(value) && Array.isArray(value.commands) && BATCH_KEYS.filter((key) => key in value).length > 1
  return isBatch ? { value, start, length: text.length } : undefined
}
