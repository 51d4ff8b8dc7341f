import type { JsonObject } from '../../lib/json.ts'
import { asList, asObject, asSeconds, asText, asNumber, sumOf } from '../../lib/loose.ts'
import { troubleOf, type Trouble } from '../../lib/user-error.ts'
import { recordsOf, type Folder } from '../../table/records.ts'
import type { Unpacked } from '../adapter.ts'
import { groupBy } from '../../lib/group-by.ts'
import { noted } from '../messages/message.ts'
import { sessionAdapter, type Session } from './session-adapter.ts'

const STATE = 'base_state.json'
const KEY = 'openhands_events'

/** A conversation is a folder, with its state and a file for each event. */
export const openHandsSdk = sessionAdapter({
  format: 'OpenHands SDK',
  key: KEY,

  read,
  gather: async (folder) =>
    folder.named(STATE).flatMap((path) => {
      const root = path.slice(0, -STATE.length)
      const members = [path, ...eventFiles(root, folder)]
      return members.length > 1 ? { folder: root, path, members, unpack: (files) => readFolder(root, files) } : []
    }),
})

function eventFiles(root: string, folder: Folder): string[] {
  const { compare } = new Intl.Collator('en', { numeric: true })
  return folder
    .under(`${root}events/`)
    .filter((path) => /\/event-[^/]*\.json$/.test(path))
    .toSorted(compare)
}

async function readFolder(root: string, folder: Folder): Promise<Unpacked> {
  const faults: Trouble[] = []
  const events: unknown[] = []
  for (const path of [root + STATE, ...eventFiles(root, folder)]) {
    events.push(await folder.json(path).catch((error: unknown) => void faults.push(troubleOf(error))))
  }
  return { records: recordsOf([{ [KEY]: events.map(asObject) }]), faults }
}

function read([state = {}, ...events]: JsonObject[]): Session {
  const metrics = Object.values(asObject(asObject(state.stats).usage_to_metrics)).map(asObject)
  const usages = new Map(
    metrics.flatMap((one) => asList(one.token_usages).map(asObject)).map((usage) => [usage.response_id, usage]),
  )
  const replies = groupBy(events, (event) => event.llm_response_id ?? event)
  return {
    id: asText(state.id),
    name: 'OpenHands',
    project: asText(asObject(state.workspace).working_dir),
    model: asText(asObject(asObject(state.agent).llm).model),
    startedAt: events[0]?.timestamp,
    cost: sumOf(metrics.map((one) => one.accumulated_cost)),
    messages: [...replies].flatMap(([id, raw]) => {
      const [message, usage] = [messageOf(raw), usages.get(id)]
      const counts = { tokens: asNumber(usage?.completion_tokens), promptTokens: asNumber(usage?.prompt_tokens) }
      const label = raw[0]!.kind === 'Condensation' ? 'compaction' : undefined
      return message ? noted(message, { raw, label, time: asSeconds(raw[0]!.timestamp), ...counts }) : []
    }),
  }
}

function messageOf(events: JsonObject[]): unknown {
  const event = events[0]!
  const { kind, tool_call_id: id } = event
  const { content, is_error: isError, exit_code: code } = asObject(event.observation)
  if (kind === 'SystemPromptEvent') return { role: 'system', content: [event.system_prompt] }
  if (kind === 'MessageEvent') return event.llm_message
  if (kind === 'ObservationEvent')
    return { role: 'tool', tool_call_id: id, content, is_error: isError, exit_code: code }
  if (kind === 'AgentErrorEvent') return { role: 'tool', tool_call_id: id, content: event.error, is_error: true }
  if (kind === 'Condensation') return { role: 'system', content: event.summary }
  if (kind !== 'ActionEvent') return undefined
  const calls = events.flatMap(({ tool_call: call }) => call ?? [])
  return { role: 'assistant', content: event.thought, reasoning_content: event.reasoning_content, tool_calls: calls }
}
