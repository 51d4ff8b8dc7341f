import { imagesIn } from '../../lib/images.ts'
import { unwrapJson, type JsonObject } from '../../lib/json.ts'
import { asNumber, asText } from '../../lib/loose.ts'
import { ColumnCollector } from '../../table/column-collector.ts'
import type { Episode, Part } from '../../episode/episode.ts'
import { recordsOf } from '../../table/records.ts'
import type { Field, Roles, RowTable } from '../../table/table.ts'
import { fieldNames, type Adapter } from '../adapter.ts'
import { brokenCell, requiredJson } from '../cell-json.ts'
import { guessRoles, withScoresAsNumbers } from '../guess-roles.ts'
import { digestColumns, storedColumns, type LightColumn } from '../light-columns.ts'
import { findLayout, layoutOfRecord, type Layout } from './layout.ts'
import { messagesOfFile } from './lone-conversation.ts'
import { readConversation, summariseConversation } from './conversation.ts'

const SUMMARY_NAMES = ['n_turns', 'prompt_start']
/** A longer one is the problem's whole statement. */
const FACT_CHARACTERS = 200
const PROMPT_FIELDS = ['system', 'images', 'image']

export const chat: Adapter = {
  digest(record) {
    const layout = layoutOfRecord(record)
    return layout && summarise(record, layout)
  },

  async unpack({ table }) {
    const messages = table && (await messagesOfFile(table))
    return messages && { records: recordsOf([{ messages }]), isSelfContained: true }
  },

  async recognise(table) {
    const layout = await findLayout(table)
    if (!layout) return undefined
    const spoken = table.fields.filter(({ name }) => name === layout.prompt || name === layout.messages)
    const spokenNames = spoken.map(({ name }) => name)
    const others = table.fields.filter((field) => !spoken.includes(field))
    const roles = guessRoles(await withScoresAsNumbers(others, table))
    const described = [roles.score, roles.problem, roles.step, ...(roles.run ?? [])]
    const wanted = new Set([...spokenNames, ...described, ...PROMPT_FIELDS])
    return {
      format: 'chat',
      loadedFields: fieldNames(table).filter((name) => wanted.has(name)),
      index: async (isWanted) => [
        ...(table.digests ? digestColumns(table) : await skimmed(table, spoken, layout, SUMMARY_NAMES.some(isWanted))),
        ...(await storedColumns(table, isWanted, spokenNames)),
      ],
      toEpisode: (record, _row, id) => toEpisode(id, record, layout, roles),
    }
  },
}

/** A prompt or a completion may be plain text. */
function messagesOf(cell: unknown, role: string): unknown[] {
  const value = unwrapJson(cell)
  const isList = Array.isArray(value) && (typeof cell !== 'string' || value.some((item) => typeof item === 'object'))
  return isList ? value : cell == null ? [] : [{ role, content: cell }]
}

function summarise(record: JsonObject, { prompt, messages }: Layout): JsonObject {
  if (prompt !== undefined) {
    return summariseConversation(messagesOf(record[messages], 'assistant'), messagesOf(record[prompt], 'user'))
  }
  const list = unwrapJson(record[messages])
  return Array.isArray(list) ? summariseConversation(list) : {}
}

/** In Parquet, a summary costs the download of every conversation. */
async function skimmed(table: RowTable, spoken: Field[], layout: Layout, isWanted: boolean): Promise<LightColumn[]> {
  const summaries = new ColumnCollector()
  const names = spoken.map(({ name }) => name)
  for await (const record of isWanted ? table.scan(names) : []) summaries.add(summarise(record, layout))
  const storedBytes = spoken.reduce((sum, field) => sum + field.storedBytes, 0)
  return SUMMARY_NAMES.map((name) => ({
    name,
    kind: 'text',
    origin: 'digest',
    storedBytes,
    values: isWanted ? (summaries.values(name) ?? Array<null>(table.rowCount).fill(null)) : undefined,
  }))
}

function toEpisode(id: string, record: JsonObject, layout: Layout, roles: Roles): Omit<Episode, 'id'> {
  const valueOf = (name: string | undefined): unknown => (name === undefined ? undefined : record[name])
  const cell = record[layout.messages]
  const messages = layout.prompt === undefined ? requiredJson(id, layout.messages, cell) : messagesOf(cell, 'assistant')
  if (!Array.isArray(messages)) throw brokenCell(id, layout.messages, 'is not a list of messages')
  const { prompt, turns } = readConversation(messages)
  // Replies inside a prompt are examples or history, not turns.
  const given = readConversation(messagesOf(valueOf(layout.prompt), 'user'))
  const images = imagesIn([record.images, record.image])
  const score = valueOf(roles.score)
  const labelled = (label: string, name: string | undefined): string[] =>
    (asText(valueOf(name))?.length ?? Infinity) > FACT_CHARACTERS ? [] : [label + asText(valueOf(name))]
  return {
    facts: [...labelled('Problem ', roles.problem), ...labelled('', roles.run?.[0]), ...labelled('step ', roles.step)],
    score:
      roles.score === undefined ? undefined : (asNumber(typeof score === 'boolean' ? Number(score) : score) ?? null),
    agents: [{ name: 'assistant' }],
    prompt: [
      ...(record.system ? [{ kind: 'system', text: asText(record.system)! } satisfies Part] : []),
      ...given.prompt,
      ...given.turns.flatMap((turn) => turn.parts),
      ...prompt,
      ...(images.length > 0 ? [{ kind: 'user', text: '', images } satisfies Part] : []),
    ],
    turns,
    submissions: [],
    warnings: [],
  }
}
