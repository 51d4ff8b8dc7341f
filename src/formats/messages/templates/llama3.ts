import type { JsonObject } from '../../lib/json.ts'

const HEADER = /<\|start_header_id\|>(\w+)<\|end_header_id\|>/g
const END = /\s*(<\|(eot_id|eom_id|end_of_text)\|>\s*)+$/
const [START_THINK, END_THINK] = ['<|start_think|>', '<|end_think|>']

/** Turns a Llama-3 chat template's text back into messages. The k-th reply takes the k-th owner. */
export function parseRendered(text: string, owners: unknown[]): JsonObject[] {
  // A header that doesn't follow the end of a block is being quoted, as when the agent prints a template.
  const headers = [...text.matchAll(HEADER)].filter(
    ({ index }, position) => position === 0 || END.test(text.slice(Math.max(0, index - 40), index)),
  )
  const lead = text.slice(0, headers[0]?.index).replace('<|begin_of_text|>', '')
  let replies = 0
  return [
    ...(lead.trim() ? [{ role: 'system', content: lead }] : []),
    ...headers.map(({ 0: header, 1: role, index }, position) => {
      const block = text.slice(index + header.length, headers[position + 1]?.index)
      const tail = block.slice(-80)
      const content = (block.slice(0, -80) + tail.replace(END, '')).replace(/^\n{1,2}/, '')
      return role === 'assistant' ? { role, ...splitThought(content), owner: owners[replies++] } : { role, content }
    }),
  ]
}

function splitThought(body: string): JsonObject {
  const start = body.trimStart().startsWith(START_THINK) ? body.indexOf(START_THINK) + START_THINK.length : 0
  const close = body.lastIndexOf(END_THINK)
  if (close >= 0) return { reasoning_content: body.slice(start, close), content: body.slice(close + END_THINK.length) }
  if (start === 0) return { content: body }
  // An unclosed thought lasts until the reply's commands, if it has any.
  const answer = body.search(/<tool_call>|\{\s*"analysis"/)
  const end = answer < 0 ? body.length : answer
  return { reasoning_content: body.slice(start, end), content: body.slice(end) }
}
