import {
  MARKS,
  type Document,
  type Episode,
  type Mark,
  type Part,
  type PartKind,
  type Submission,
  type Turn,
} from './episode.ts'
import type { Fold, Passage } from './passage.ts'

/** All that the page holds of an episode. Turns are columns of numbers, so that 20,000 arrive in no time. */
export interface Outline extends Omit<Episode, 'prompt' | 'turns' | 'submissions' | 'statement' | 'documents'> {
  hasPrompt: boolean
  hasStatement: boolean
  turns: TurnColumns
  submissions: SubmissionSummary[]
  documents: Omit<Document, 'text'>[]
  /** The owners that took a turn, where the episode has owners; otherwise the agents. */
  lanes: { name: string; series: number }[]
  /** What set off the takeover, by its turn. */
  causes: Map<number, string>
}

export interface TurnColumns {
  count: number
  agent: Uint32Array
  lane: Uint32Array
  number: Uint32Array
  round: Uint32Array
  /** A bit for each of `MARKS`. */
  marks: Uint32Array
  /** Roughly how many lines the turn takes when folded. */
  lines: Uint32Array
  /** These three are NaN where unknown. */
  tokens: Float64Array
  promptTokens: Float64Array
  time: Float64Array
}

export type SubmissionSummary = Omit<Submission, 'code' | 'tests'>

export interface PartView extends Omit<Part, 'text' | 'call' | 'sent'> {
  passage: Passage
  /** Where `unseen` lies in the text as shown. */
  shownUnseen?: [number, number]
}

export interface TurnView extends Pick<Turn, 'seconds' | 'leftContext'> {
  parts: PartView[]
}

/** The prompt's index among the turns. */
export const PROMPT = -1

/** Names a text that the worker holds. */
export type TextRef = { turn: number; part: number } | { rawTurn: number } | { field: string }

const FOLDS: Record<PartKind, Fold> = {
  system: { lines: 4, characters: 400 },
  user: { lines: 12, characters: 1000 },
  reasoning: { lines: 4, characters: 360 },
  message: { lines: 14, characters: 1400 },
  command: { lines: 8, characters: 800 },
  output: { lines: 10, characters: 900 },
}

/** A team's prompts say nearly the same, so only the first is opened at all. */
export function foldOf({ kind, agent }: Part): Fold {
  if (agent === undefined) return FOLDS[kind]
  return agent === 0 ? FOLDS.system : { lines: 1, characters: 60 }
}

export function outlineOf({ prompt, turns, submissions, statement, team, documents = [], ...rest }: Episode): Outline {
  const lanes =
    rest.owners?.flatMap(({ name, isPresent }, series) => (isPresent ? [{ name, series }] : [])) ??
    rest.agents.map(({ name }, series) => ({ name, series }))
  const measure = (name: 'tokens' | 'promptTokens' | 'time'): Float64Array =>
    Float64Array.from(turns, (turn) => turn[name] ?? Number.NaN)
  const column = (valueOf: (turn: Turn) => number): Uint32Array => Uint32Array.from(turns, valueOf)
  return {
    ...rest,
    hasPrompt: prompt.length > 0,
    hasStatement: Boolean(statement),
    documents: documents.map(({ text: _text, ...summary }) => summary),
    lanes,
    causes: new Map(turns.flatMap(({ cause }, turn) => (cause === undefined ? [] : [[turn, cause]]))),
    team: team && { ...team, posts: team.posts.map((post) => ({ ...post, text: opening(post.text) })) },
    submissions: submissions.map(({ code: _code, tests: _tests, ...summary }) => summary),
    turns: {
      count: turns.length,
      tokens: measure('tokens'),
      promptTokens: measure('promptTokens'),
      time: measure('time'),
      agent: column((turn) => turn.agent),
      lane: column(({ agent, owner }) => (rest.owners ? lanes.findIndex(({ name }) => name === owner) : agent)),
      number: column((turn) => turn.number),
      round: column((turn) => turn.round),
      marks: column((turn) => turn.marks.reduce((bits, mark) => bits | markBit(mark), 0)),
      lines: column((turn) => turn.parts.reduce((sum, part) => sum + estimatedLines(part), 0)),
    },
  }
}

export function laneAt({ lanes, turns }: Outline, turn: number): Outline['lanes'][number] {
  return lanes[turns.lane[turn]!]!
}

export function markBit(mark: Mark): number {
  return 1 << MARKS.indexOf(mark)
}

export function marksAt({ turns }: Outline, turn: number): Mark[] {
  return MARKS.filter((mark) => turns.marks[turn]! & markBit(mark))
}

function estimatedLines({ kind, text }: Part): number {
  const charactersPerLine = kind === 'command' || kind === 'output' ? 35 : 80
  return 0.6 + Math.min(FOLDS[kind].lines + 1, Math.ceil(text.length / charactersPerLine))
}

/** A post's turn has all of it. */
function opening(text: string): string {
  return text.length > 1000 ? `${text.slice(0, 1000)}…` : text
}
