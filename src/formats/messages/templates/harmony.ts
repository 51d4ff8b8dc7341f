import { callPart, pieceOfReply, reasoningPart } from '../dialects/dialect.ts'
import { blocksOf, type Template } from './template.ts'

const MESSAGE = '<|message|>'

export const harmony: Template = {
  token: /<\|(channel|message)\|>/,
  replyHeader: '<|start|>assistant',
  read: (text) =>
    blocksOf(text, /<\|start\|>([\w.-]+)/g, /<\|(end|call|return)\|>\s*$/).map(({ role, content: block }) => {
      const start = block.indexOf(MESSAGE)
      const [header, content] = start < 0 ? ['', block] : [block.slice(0, start), block.slice(start + MESSAGE.length)]
      const toolOf = (name: string): string => name.replace(/^functions\./, '')
      if (/^(system|developer|user)$/.test(role)) return { role, content }
      if (role !== 'assistant') return { role: 'tool', name: toolOf(role), content }
      const recipient = /\bto=([\w.-]+)/.exec(header)?.[1]
      if (recipient) return pieceOfReply([callPart(undefined, toolOf(recipient), content)])
      return pieceOfReply(header.includes('<|channel|>analysis') ? [reasoningPart(content)] : content)
    }),
}
