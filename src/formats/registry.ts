import type { JsonObject } from '../lib/json.ts'
import type { Folder } from '../table/records.ts'
import type { RowTable } from '../table/table.ts'
import type { Adapter, EpisodeReader, Gathered, Packed, Unpacked } from './adapter.ts'
import { bundled } from './bundled.ts'
import { calibForge } from './calibforge/calibforge.ts'
import { chat } from './chat/chat.ts'
import { flintLines } from './flint/flint-lines.ts'
import { flint } from './flint/flint.ts'
import { atif } from './harbor/atif.ts'
import { harbor } from './harbor/harbor.ts'
import { inspect } from './inspect/inspect.ts'
import { miniSweAgent } from './swe/mini-swe-agent.ts'
import { sweAgent } from './swe/swe-agent.ts'

/** The most particular formats come first. */
const ADAPTERS: Adapter[] = [
  bundled(recognise),
  flint,
  flintLines,
  calibForge,
  harbor,
  atif,
  inspect,
  sweAgent,
  miniSweAgent,
  chat,
]

/** Undefined for a table that holds no episodes. */
export function recognise(table: RowTable): Promise<EpisodeReader | undefined> {
  return firstOf((adapter) => adapter.recognise(table))
}

export function unpack(packed: Packed, folder: Folder): Promise<Unpacked | undefined> {
  return firstOf((adapter) => adapter.unpack?.(packed, folder))
}

export async function gather(folder: Folder): Promise<Gathered[]> {
  return (await Promise.all(ADAPTERS.map((adapter) => adapter.gather?.(folder) ?? []))).flat()
}

export function digest(record: JsonObject): JsonObject | undefined {
  for (const adapter of ADAPTERS) {
    const digested = adapter.digest?.(record)
    if (digested) return digested
  }
  return undefined
}

async function firstOf<T>(ask: (adapter: Adapter) => Promise<T | undefined> | undefined): Promise<T | undefined> {
  for (const adapter of ADAPTERS) {
    const answer = await ask(adapter)
    if (answer) return answer
  }
  return undefined
}
