import { unwrapJson, type JsonObject } from '../../lib/json.ts'
import { asList, asNumber, asText } from '../../lib/loose.ts'
import type { Episode } from '../../model/episode.ts'
import type { Field, Roles, RowTable } from '../../model/table.ts'
import { episodeId, type Adapter } from '../adapter.ts'
import { brokenCell, requiredJson } from '../cell-json.ts'
import { guessRoles } from '../guess-roles.ts'
import { inferColumn, lightFields, readLightColumns, type LightColumn } from '../light-columns.ts'
import { readConversation } from './conversation.ts'
import { hasMessageFields, isMessage } from './message.ts'

/** Past this, a summary of each conversation isn't worth the download. */
const SKIM_STORED_BYTES = 8_000_000
const SKIM_DECODED_BYTES = 64_000_000
const SAMPLED_ROWS = 3
const OPENING_CHARACTERS = 200
const USUAL_NAMES = ['messages', 'conversations', 'conversation', 'traj', 'trajectory', 'chosen']

export const chat: Adapter = {
  async recognise(table) {
    const field = await findConversation(table)
    if (!field) return undefined
    const light = lightFields(table, [field.name])
    const roles = guessRoles(light)
    const described = [roles.id, roles.score, roles.problem, roles.step, ...(roles.run ?? [])]
    const loadedFields = [...new Set([field.name, ...described.filter((name) => name !== undefined)])]
    const isCheap = field.storedBytes <= SKIM_STORED_BYTES && field.decodedBytes <= SKIM_DECODED_BYTES
    return {
      format: 'chat',
      roles,
      loadedFields,
      async index({ skim }) {
        const [stored, summaries] = await Promise.all([
          readLightColumns(table, light),
          skim && isCheap ? summarise(table, field) : [],
        ])
        return [...stored, ...summaries.filter(({ name }) => !stored.some((column) => column.name === name))]
      },
      load: async (row) => toEpisode(table, row, await table.readRow(row, loadedFields), field.name, roles),
    }
  },
}

async function findConversation(table: RowTable): Promise<Field | undefined> {
  const rank = ({ name }: Field): number => (USUAL_NAMES.includes(name.toLowerCase()) ? 0 : 1)
  // A `prompt` list with no replies beside it is a set of questions, not of episodes.
  const candidates = table.fields
    .filter(({ name }) => name.toLowerCase() !== 'prompt')
    .toSorted((a, b) => rank(a) - rank(b))
  const declared = candidates.find((field) => hasMessageFields(field.members))
  if (declared) return declared

  let unknown = candidates.filter(
    (field) => field.kind === 'text' || (field.kind === 'nested' && !field.members.length),
  )
  for (let row = 0; row < Math.min(table.rowCount, SAMPLED_ROWS) && unknown.length > 0; row++) {
    const sample = await table.readRow(
      row,
      unknown.map((field) => field.name),
    )
    const found = unknown.find(({ name }) => isMessage(unwrapJson(asList(unwrapJson(sample[name]))[0])))
    if (found) return found
    // An empty or broken cell says nothing about its column.
    unknown = unknown.filter(({ name }) => /^\s*(\[|$)/.test(asText(sample[name]) ?? ''))
  }
  return undefined
}

async function summarise(table: RowTable, field: Field): Promise<LightColumn[]> {
  const [cells] = await table.readColumns([field.name])
  const summaries = cells!.map((cell) => {
    const messages = unwrapJson(cell)
    if (!Array.isArray(messages)) return undefined
    const { prompt, turns } = readConversation(messages)
    const opening = prompt.findLast((part) => part.kind === 'user')?.text.slice(0, OPENING_CHARACTERS)
    return { turns: turns.length, opening: opening?.replace(/\s+/g, ' ').trim() }
  })
  return [
    {
      ...inferColumn(
        'n_turns',
        summaries.map((summary) => summary?.turns),
      ),
      kind: 'integer',
    },
    inferColumn(
      'prompt_start',
      summaries.map((summary) => summary?.opening),
    ),
  ]
}

function toEpisode(table: RowTable, row: number, record: JsonObject, column: string, roles: Roles): Episode {
  const valueOf = (name: string | undefined): unknown => (name === undefined ? undefined : record[name])
  const id = episodeId(table, row, valueOf(roles.id))
  const messages = requiredJson(id, column, record[column])
  if (!Array.isArray(messages)) throw brokenCell(id, column, 'is not a list of messages')
  const score = valueOf(roles.score)
  const labelled = (label: string, name: string | undefined): string[] =>
    valueOf(name) == null ? [] : [label + asText(valueOf(name))]
  return {
    id,
    facts: [...labelled('Problem ', roles.problem), ...labelled('', roles.run?.[0]), ...labelled('step ', roles.step)],
    score:
      roles.score === undefined ? undefined : (asNumber(typeof score === 'boolean' ? Number(score) : score) ?? null),
    agents: [{ name: 'assistant' }],
    ...readConversation(messages),
    submissions: [],
    warnings: [],
  }
}
