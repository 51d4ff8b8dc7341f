import { formatBytes, plural } from '../lib/format.ts'
import { toJson } from '../lib/json.ts'
import { TEACHER, type Call, type Episode, type Mark, type Part, type Turn } from '../episode/episode.ts'
import { splitReasoning } from '../episode/reasoning.ts'
import type { Visitor } from '../dataset/scan/job.ts'

export interface SampleOptions {
  /** One sample an agent, whatever had left its context. */
  wholeChat?: boolean
  withoutReasoning?: boolean
  upToBest?: boolean
  teacherOnly?: boolean
  /** Tool calls as OpenAI's fields, not as text. */
  toolFields?: boolean
}

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool'
  content: string
  /** 1 for a reply to learn. */
  weight: 0 | 1
  tool_calls?: { id: string; type: 'function'; function: { name: string; arguments: string } }[]
  tool_call_id?: string
}

export interface Sample {
  /** The episode's. */
  id: string
  agent: string
  /** Counted from 1 for each agent. */
  part: number
  messages: Message[]
}

export interface SampleCounts {
  /** Those that gave a sample. */
  episodes: number
  samples: number
  targets: number
  bytes: number
}

const NO_TARGETS: Mark[] = ['cut', 'formatError', 'scripted', 'abandoned', 'rejected']

export const NO_COUNTS: SampleCounts = { episodes: 0, samples: 0, targets: 0, bytes: 0 }

export function addCounts(a: SampleCounts, b: SampleCounts): SampleCounts {
  return {
    episodes: a.episodes + b.episodes,
    samples: a.samples + b.samples,
    targets: a.targets + b.targets,
    bytes: a.bytes + b.bytes,
  }
}

export function describeCounts({ episodes, samples, targets, bytes }: SampleCounts): string {
  return `${plural(samples, 'sample')} with ${plural(targets, 'target')} from ${plural(episodes, 'episode')}, ${formatBytes(bytes)}`
}

/** Every sample ends with a target, and each target is in one sample alone. */
export function* samplesOf(episode: Episode, options: SampleOptions): Iterable<Sample> {
  const { id, agents, prompt, submissions, counted, keeps } = episode
  const end =
    options.upToBest && keeps?.includes('submissions') ? (submissions[counted ?? -1]?.turn ?? -1) + 1 : Infinity
  const turns = episode.turns.slice(0, end)
  const isTarget = ({ marks, owner }: Turn): boolean =>
    !marks.some((mark) => NO_TARGETS.includes(mark)) && (!options.teacherOnly || owner === TEACHER)

  for (const [agent, { name, parent }] of agents.entries()) {
    const own = turns.filter((turn) => turn.agent === agent)
    const told = parent === undefined ? prompt.filter((part) => (part.agent ?? agent) === agent) : []
    const opening = promptMessages(told, options)
    const exchanges = own.map((turn) => turnMessages(turn, options))
    let part = 0
    for (const { contextStart, start, end: stop } of options.wholeChat
      ? [{ contextStart: 0, start: 0, end: own.length }]
      : stretchesOf(own)) {
      const messages = exchanges.slice(contextStart, stop).flatMap((exchange, offset) => {
        const index = contextStart + offset
        const isLearnt = index >= start && isTarget(own[index]!)
        return exchange.map((message): Message =>
          isLearnt && message.role === 'assistant' ? { ...message, weight: 1 } : message,
        )
      })
      const lastTarget = messages.findLastIndex(({ weight }) => weight === 1)
      if (lastTarget >= 0)
        yield { id, agent: name, part: ++part, messages: [...opening, ...messages.slice(0, lastTarget + 1)] }
    }
  }
}

/** Runs of one agent's turns over which its chat only grew. The chat held the turns from `contextStart` on. */
function stretchesOf(own: Turn[]): { contextStart: number; start: number; end: number }[] {
  const stretches: ReturnType<typeof stretchesOf> = []
  own.forEach(({ leftContext }, index) => {
    const hasRestarted = index === 0 || own[index - 1]!.marks.includes('restart')
    if (hasRestarted || leftContext)
      stretches.push({ contextStart: hasRestarted ? index : Math.min(index, leftContext![1]), start: index, end: 0 })
    stretches.at(-1)!.end = index + 1
  })
  return stretches
}

const isOfReply = ({ kind }: Part): boolean => kind === 'reasoning' || kind === 'message' || kind === 'command'

/** A prompt may hold replies, as examples or history. */
function promptMessages(parts: Part[], options: SampleOptions): Message[] {
  const runs: Part[][] = []
  for (const part of parts) {
    const run = runs.at(-1)
    if (run && isOfReply(run[0]!) && part.kind !== 'user' && part.kind !== 'system') run.push(part)
    else runs.push([part])
  }
  return runs.flatMap((run) =>
    isOfReply(run[0]!) ? turnMessages({ parts: run }, options) : toldMessage(run[0]!, options),
  )
}

/** A turn is one reply, even where its results stand between its calls. */
function turnMessages(
  { parts, lead = 0, written, missingAnswer }: Pick<Turn, 'parts' | 'lead' | 'written' | 'missingAnswer'>,
  options: SampleOptions,
): Message[] {
  const own = parts.filter(isOfReply)
  const pieces = own.flatMap(({ kind, text, tool, call }) =>
    kind === 'reasoning' || call ? [] : kind === 'command' && !tool ? `\`\`\`\n${text.trimEnd()}\n\`\`\`` : text.trim(),
  )
  const calls = own.flatMap(({ call }) => (call && !(call.isInText && written !== undefined) ? call : []))
  const reasoning = own.flatMap(({ kind, text }) => (kind === 'reasoning' ? text : [])).join('\n\n')
  const told = (some: Part[]): Message[] => some.flatMap((part) => (isOfReply(part) ? [] : toldMessage(part, options)))
  return [
    ...told(parts.slice(0, lead)),
    replyMessage(written ?? pieces.join('\n\n'), reasoning, calls, options),
    ...told(parts.slice(lead)),
    ...(missingAnswer ? [toldMessage({ kind: 'user', text: missingAnswer }, options)] : []),
  ]
}

function toldMessage({ kind, text, call, sent }: Part, { toolFields }: SampleOptions): Message {
  const role = sent?.role ?? (kind === 'system' ? kind : 'user')
  const id = toolFields && role === 'tool' && call?.id
  return { role, content: sent?.text ?? text, weight: 0, ...(id && { tool_call_id: id }) }
}

function replyMessage(
  text: string,
  reasoning: string,
  calls: Call[],
  { withoutReasoning, toolFields }: SampleOptions,
): Message {
  const role = 'assistant'
  const thought = reasoning && !splitReasoning(text).reasoning ? `<think>\n${reasoning.trim()}\n</think>\n\n` : ''
  const content = withoutReasoning ? splitReasoning(text).answer.trimStart() : thought + text
  if (toolFields && calls.length > 0) {
    const listed = calls.map(({ id = '', name, arguments: given }) => ({
      id,
      type: 'function' as const,
      function: { name, arguments: typeof given === 'string' ? given : toJson(given) },
    }))
    return { role, content, weight: 0, tool_calls: listed }
  }
  const written = calls.map(
    ({ name, arguments: given }) => `<tool_call>\n${toJson({ name, arguments: given })}\n</tool_call>`,
  )
  return {
    role,
    content: content + (written.length > 0 && /\S$/.test(content) ? '\n' : '') + written.join('\n'),
    weight: 0,
  }
}

/** Gives JSON Lines. Each line becomes a Blob at once, which a browser can keep on disk. */
export function sampler(options: SampleOptions): Visitor<SampleCounts, Blob> {
  const lines: Blob[] = []
  return {
    drain: () => new Blob(lines.splice(0)),
    async visit(row) {
      const counts = { ...NO_COUNTS }
      for (const sample of samplesOf(await row.episode(), options)) {
        const line = new Blob([JSON.stringify(sample, wellFormed), '\n'])
        lines.push(line)
        counts.samples++
        counts.targets += sample.messages.filter(({ weight }) => weight).length
        counts.bytes += line.size
        counts.episodes = 1
      }
      return counts
    },
  }
}

/** Python's readers refuse half of a surrogate pair. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed() : value
}
