import type { RowTable } from '../model/table.ts'
import type { Adapter, EpisodeReader } from './adapter.ts'
import { chat } from './chat/chat.ts'
import { flint } from './flint/flint.ts'

/** The most particular formats come first. */
const ADAPTERS: Adapter[] = [flint, chat]

/** Undefined for a table that holds no episodes. */
export async function recognise(table: RowTable): Promise<EpisodeReader | undefined> {
  for (const adapter of ADAPTERS) {
    const reader = await adapter.recognise(table)
    if (reader) return reader
  }
  return undefined
}
