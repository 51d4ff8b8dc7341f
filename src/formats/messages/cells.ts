// The cells in which a row holds a conversation or a half of one: a list of messages, one message, or text.
import { isObject, unwrapJson } from '../../lib/json.ts'
import { asObject, asText } from '../../lib/loose.ts'
import { readContent } from './content.ts'
import { isConversation, noted, speakerOf } from './message.ts'
import { readPromptText, readResponseText, readTemplateText } from './templates/index.ts'

/** Undefined for a cell that is neither a list nor a template's text. */
export function wholeConversation(cell: unknown): unknown[] | undefined {
  const value = unwrapJson(cell)
  return Array.isArray(value) ? value : typeof cell === 'string' ? readTemplateText(cell) : undefined
}

/** Text is a list of messages only if it has their roles: a model may have been asked for JSON. */
function listIn(cell: unknown): unknown[] | undefined {
  if (cell == null) return []
  const value = unwrapJson(cell)
  if (Array.isArray(cell) || isConversation(value)) return value as unknown[]
  return isObject(cell) && isConversation([cell]) ? [cell] : undefined
}

/** Replies inside a prompt are examples or history, not turns. */
export function promptMessages(cell: unknown): unknown[] {
  return (listIn(cell) ?? readPromptText(asText(cell)!)).map((message) => noted(message, { isScripted: true }))
}

export function responseMessages(cell: unknown): unknown[] {
  return listIn(cell) ?? readResponseText(asText(cell)!)
}

/** Puts a system prompt that is stored apart in front, unless the chat has one. */
export function withSystem(cell: unknown, messages: unknown[]): unknown[] {
  const value = unwrapJson(cell)
  const parts = asObject(value).parts ?? (Array.isArray(value) && value.every(isObject) ? value : cell)
  const { text } = readContent(parts)
  return text && speakerOf(unwrapJson(messages[0])) !== 'system'
    ? [{ role: 'system', content: text }, ...messages]
    : messages
}
