import type { Bytes, DataFile, ReadContext } from '../io/byte-source.ts'
import type { OpenBytes } from './folder.ts'
import { isSideFile, openUnit, type OpenUnit } from './open-unit.ts'
import { planUnits, type Unit } from './units.ts'

export type ReadUnit = { unit: Unit; reopen(): Promise<OpenUnit> } & ({ opened: OpenUnit } | { error: unknown })

/** Reads with no queue and no cache. */
export function directAccess(onBytes: (count: number) => void = () => {}): OpenBytes {
  const context: ReadContext = { signal: new AbortController().signal, background: false, onBytes }
  return async ({ source }): Promise<Bytes> => ({
    size: (await source.open(context)).size,
    read: async (start, end) => (end > start ? source.read(start, end, context) : new Uint8Array()),
  })
}

/** Opens a dataset's units one after another, leaving out side files. For callers with no page to keep busy. */
export async function* readUnits(files: DataFile[], onBytes?: (count: number) => void): AsyncIterable<ReadUnit> {
  const open = directAccess(onBytes)
  const { units, folder } = await planUnits(files, open)
  for (const unit of units) {
    const reopen = (): Promise<OpenUnit> => openUnit(unit, () => open(unit), folder)
    const read = await reopen()
      .then(async (opened) => (units.length > 1 && (await isSideFile(unit, opened)) ? undefined : { opened }))
      .catch((error: unknown) => (unit.isStray ? undefined : { error }))
    if (read) yield { unit, reopen, ...read }
  }
}
