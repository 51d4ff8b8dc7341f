import { isObject, unwrapJson, type JsonObject } from '../../../lib/json.ts'
import { blocksOf, type Template } from './template.ts'

const HEADER = /<\|start_header_id\|>(\w+)<\|end_header_id\|>\n{0,2}/g
const END = /\s*(<\|(eot_id|eom_id|end_of_text)\|>\s*)+$/
const PYTHON_TAG = '<|python_tag|>'

export const llama3: Template = {
  token: /<\|(start_header_id|eot_id|eom_id|python_tag)\|>/,
  replyHeader: '<|start_header_id|>assistant<|end_header_id|>\n\n',
  read: (text) =>
    blocksOf(text, HEADER, END).map((block) => (block.role === 'assistant' && withCall(block.content)) || block),
}

function withCall(reply: string): JsonObject | undefined {
  const tag = reply.indexOf(PYTHON_TAG)
  const given = unwrapJson(tag < 0 ? reply : reply.slice(tag + PYTHON_TAG.length))
  const isNamed = isObject(given) && 'name' in given && 'parameters' in given
  if (tag < 0 && !isNamed) return undefined
  const call = isNamed ? given : { name: 'python', arguments: given }
  return { role: 'assistant', content: reply.slice(0, Math.max(0, tag)), tool_calls: [call] }
}
