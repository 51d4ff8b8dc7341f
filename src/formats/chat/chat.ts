import { imagesIn } from '../../lib/images.ts'
import { unwrapJson, type JsonObject } from '../../lib/json.ts'
import { asNumber, asText } from '../../lib/loose.ts'
import { ColumnCollector } from '../../table/column-collector.ts'
import type { Episode, Part } from '../../episode/episode.ts'
import { recordsOf } from '../../table/records.ts'
import type { Roles, RowTable } from '../../table/table.ts'
import { episodeId, fieldNames, type Adapter } from '../adapter.ts'
import { brokenCell, requiredJson } from '../cell-json.ts'
import { guessRoles } from '../guess-roles.ts'
import { digestColumns, lightFields, readLightColumns, type LightColumn } from '../light-columns.ts'
import { findLayout, layoutOfRecord, type Layout } from './layout.ts'
import { messagesOfFile } from './lone-conversation.ts'
import { readConversation, summariseConversation } from './conversation.ts'

/** Past this, a summary of each conversation isn't worth the download. */
const SKIM_STORED_BYTES = 8_000_000
const SKIM_DECODED_BYTES = 64_000_000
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
    const light = lightFields(table, spokenNames)
    const roles = await guessRoles(light, table)
    const described = [roles.id, roles.score, roles.problem, roles.step, ...(roles.run ?? [])]
    const wanted = new Set([...spokenNames, ...described, ...PROMPT_FIELDS])
    const isCheap = spoken.every(
      (field) => field.storedBytes <= SKIM_STORED_BYTES && field.decodedBytes <= SKIM_DECODED_BYTES,
    )
    return {
      format: 'chat',
      roles,
      loadedFields: fieldNames(table).filter((name) => wanted.has(name)),
      async index({ skim }) {
        const [stored, summaries] = await Promise.all([
          readLightColumns(table, light),
          table.digests ? digestColumns(table) : skim && isCheap ? skimmed(table, spokenNames, layout) : [],
        ])
        return [...summaries.filter(({ name }) => !stored.some((column) => column.name === name)), ...stored]
      },
      toEpisode: (record, row) => toEpisode(episodeId(table, row, record[roles.id ?? '']), record, layout, roles),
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

async function skimmed(table: RowTable, names: string[], layout: Layout): Promise<LightColumn[]> {
  const summaries = new ColumnCollector()
  for await (const record of table.scan(names)) summaries.add(summarise(record, layout))
  return digestColumns({ digests: summaries.allValues() })
}

function toEpisode(id: string, record: JsonObject, layout: Layout, roles: Roles): Episode {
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
    valueOf(name) == null ? [] : [label + asText(valueOf(name))]
  return {
    id,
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
