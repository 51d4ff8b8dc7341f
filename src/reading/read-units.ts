import type { Bytes, DataFile, ReadContext } from '../sources/byte-source.ts'
import { isSideFile, openUnit, type OpenUnit } from './open-unit.ts'
import { planUnits, type Unit } from './units.ts'

export type ReadUnit = { unit: Unit } & ({ opened: OpenUnit } | { error: unknown })

/** Opens a dataset's units one after another, leaving out side files. For callers with no page to keep busy. */
export async function* readUnits(
  files: DataFile[],
  onBytes: (count: number) => void = () => {},
): AsyncIterable<ReadUnit> {
  const context: ReadContext = { signal: new AbortController().signal, background: false, onBytes }
  const open = async ({ source }: DataFile): Promise<Bytes> => ({
    size: (await source.open(context)).size,
    read: async (start, end) => (end > start ? source.read(start, end, context) : new Uint8Array()),
  })
  const { units, folder } = await planUnits(files, open)
  for (const unit of units) {
    const read = await openUnit(unit, () => open(unit), folder)
      .then(async (opened) => (units.length > 1 && (await isSideFile(unit, opened)) ? undefined : { unit, opened }))
      .catch((error: unknown) => (unit.isStray ? undefined : { unit, error }))
    if (read) yield read
  }
}
