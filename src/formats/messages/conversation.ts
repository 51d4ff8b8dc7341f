import { unwrapJson } from '../../lib/json.ts'
import type { Part, Turn } from '../../episode/episode.ts'
import { readMessage, speakerOf, type Message, type ToolResult } from './message.ts'
import { readReply, type Reply } from './reply.ts'
import { isCommandReport, outputPart } from './result.ts'

export interface Conversation {
  prompt: Part[]
  turns: ChatTurn[]
}

/** Its raw form is its messages, the reply first. */
export interface ChatTurn extends Turn {
  raw: unknown[]
}

const OPENING_CHARACTERS = 200

/** Each reply begins a turn, which also takes everything up to the next reply. What precedes the first is the prompt. */
export function readConversation(stored: unknown[], runsFences = false): Conversation {
  const records = stored.map(unwrapJson)
  const messages = records.map(readMessage)
  const prompt: Part[] = []
  const turns: ChatTurn[] = []
  let reply: Reply = { parts: prompt, open: [], isBatch: false }

  const addResult = (result: ToolResult, role: 'user' | 'tool' = 'tool'): void => {
    const { parts, open } = reply
    const named = open.find((call) => result.callId !== undefined && call.id === result.callId)
    const call = named ?? open.find((candidate) => result.callId === undefined || candidate.id === undefined)
    // One unnamed result may answer several calls, so it can't be put under the first.
    const isShared = !named && (!call || call.inline)
    const part = {
      ...outputPart(result),
      call: isShared ? undefined : call!.part.call,
      sent: { role, text: result.text },
    }
    parts.splice(isShared ? parts.length : parts.indexOf(call!.part) + 1, 0, part)
    reply = { parts, isBatch: false, open: reply.isBatch ? [] : open.filter((other) => other !== call) }
    const marks = turns.at(-1)?.marks
    if ((part.exitCode || part.error) && !marks?.includes('failed')) marks?.push('failed')
  }

  messages.forEach((message, index) => {
    if (message.speaker === 'assistant') {
      reply = readReply(message, ranFence(messages[index + 1], runsFences))
      const number = turns.length + 1
      turns.push({
        agent: 0,
        number,
        round: number,
        parts: reply.parts,
        marks: message.isCut ? ['cut'] : [],
        statesEnd: message.isCut !== undefined,
        raw: [],
        written: message.text,
      })
    } else {
      for (const result of message.results) addResult(result)
      const { speaker, text, images } = message
      const answersInlineCall = speaker === 'user' && (reply.isBatch || reply.open.some((call) => call.inline))
      if (speaker === 'tool' || answersInlineCall) addResult(message, speaker === 'tool' ? speaker : 'user')
      else if (text || images.length > 0 || message.results.length === 0) {
        reply.parts.push({
          kind: speaker,
          label: message.oddRole,
          text,
          images: images.length > 0 ? images : undefined,
        })
      }
    }
    turns.at(-1)?.raw.push(records[index])
  })
  return { prompt, turns }
}

function ranFence(next: Message | undefined, runsFences: boolean): boolean {
  if (next?.speaker === 'user' && isCommandReport(next.text)) return true
  // The last command submits, and gets the submission back in place of a report.
  return runsFences && !/^(Please always provide EXACTLY ONE|Format error)/i.test(next?.text ?? '')
}

/** For the table. It reads no more than it must, since it runs on every line of a large file. */
export function summariseConversation(
  stored: unknown[],
  earlier: unknown[] = [],
): { n_turns: number; prompt_start?: string } {
  const speakers = stored.map((entry) => speakerOf(unwrapJson(entry)))
  const firstReply = speakers.includes('assistant') ? speakers.indexOf('assistant') : stored.length
  const asked = [...earlier, ...stored.slice(0, firstReply)]
    .map(unwrapJson)
    .findLast((entry) => speakerOf(entry) === 'user')
  return {
    n_turns: speakers.filter((speaker) => speaker === 'assistant').length,
    prompt_start: asked === undefined ? undefined : openingOf(readMessage(asked).text),
  }
}

export function openingOf(text: string): string {
  // Joined anew, since a slice would keep the whole text in memory.
  return text.slice(0, OPENING_CHARACTERS).toWellFormed().trim().split(/\s+/).join(' ')
}
