import { unwrapJson, type JsonObject } from '../../lib/json.ts'
import { asList, asText } from '../../lib/loose.ts'
import type { RowTable } from '../../table/table.ts'
import { fieldNames } from '../adapter.ts'
import { hasMessageFields, isMessage } from './message.ts'

/** Which columns hold the conversation. */
export interface Layout {
  messages: string
  /** Set where `messages` is only the completion. */
  prompt?: string
}

const SAMPLED_ROWS = 3
const USUAL_NAMES = ['messages', 'conversations', 'conversation', 'traj', 'trajectory']
/** A list of messages with no replies beside it is a set of questions, not of episodes. */
const QUESTION_NAMES = ['prompt', 'raw_prompt', 'source_prompt']

function choose(names: string[], holdsMessages: (name: string) => boolean): Layout | undefined {
  const spelled = (wanted: string): string | undefined => names.find((name) => name.toLowerCase() === wanted)
  const usual = USUAL_NAMES.map(spelled).find((name) => name !== undefined && holdsMessages(name))
  if (usual !== undefined) return { messages: usual }
  const [prompt, completion] = [spelled('prompt'), spelled('completion')]
  if (prompt !== undefined && completion !== undefined) return { prompt, messages: completion }
  const other = [spelled('chosen'), ...names].find(
    (name) => name !== undefined && !QUESTION_NAMES.includes(name.toLowerCase()) && holdsMessages(name),
  )
  return other === undefined ? undefined : { messages: other }
}

function isConversation(cell: unknown): boolean {
  return isMessage(unwrapJson(asList(unwrapJson(cell))[0]))
}

export function layoutOfRecord(record: JsonObject): Layout | undefined {
  return choose(Object.keys(record), (name) => isConversation(record[name]))
}

export async function findLayout(table: RowTable): Promise<Layout | undefined> {
  const names = fieldNames(table)
  const declared = table.fields.filter((field) => hasMessageFields(field.members)).map(({ name }) => name)
  const layout = choose(names, (name) => declared.includes(name))
  // Where every row has been parsed, the members are all known.
  if (layout || table.digests) return layout

  let unknown = table.fields
    .filter((field) => field.kind === 'text' || (field.kind === 'nested' && !field.members.length))
    .map(({ name }) => name)
  for (let row = 0; row < Math.min(table.rowCount, SAMPLED_ROWS) && unknown.length > 0; row++) {
    const sample = await table.readRow(row, unknown)
    const found = choose(unknown, (name) => isConversation(sample[name]))
    if (found) return found
    // An empty or broken cell says nothing about its column.
    unknown = unknown.filter((name) => /^\s*(\[|$)/.test(asText(sample[name]) ?? ''))
  }
  return undefined
}
