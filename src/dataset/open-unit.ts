import type { Unpacked } from '../formats/adapter.ts'
import { digest, recognise, unpack } from '../formats/registry.ts'
import { UserError, type Trouble } from '../lib/user-error.ts'
import { indexRecords } from '../table/record-table.ts'
import type { Folder, Records } from '../table/records.ts'
import type { RowTable } from '../table/table.ts'
import type { Bytes } from '../io/byte-source.ts'
import { openContainer, type Container } from '../containers/container.ts'
import type { Unit } from './units.ts'

/** The parts of a file that could not be read, where the rest could. */
export interface Faults {
  count: number
  first: Trouble[]
}

export interface OpenUnit {
  table: RowTable
  container: Container['kind'] | 'folder'
  /** Absent for Parquet, whose rows need no locators. */
  index?: { records: Records; locators: Float64Array; isUnpacked: boolean }
  faults: Faults
  claims: string[]
  /** Its rows depend on no other file. */
  isSelfContained: boolean
}

export const KEPT_FAULTS = 100

/** Makes a table of a unit, whatever its container. Throws if nothing of it can be read. */
export async function openUnit(unit: Unit, open: () => Promise<Bytes>, folder: Folder): Promise<OpenUnit> {
  const { path } = unit
  const faults: Faults = { count: 0, first: [] }
  const onFault = (fault: Trouble): void => void (faults.count++ < KEPT_FAULTS && faults.first.push(fault))
  const indexed = async (container: OpenUnit['container'], from: Unpacked, isUnpacked: boolean): Promise<OpenUnit> => {
    const { records, claims = [], isSelfContained = false } = from
    from.faults?.forEach(onFault)
    const { table, locators } = await indexRecords(path, records, digest, onFault)
    const [fault] = faults.first
    if (table.rowCount === 0 && fault) throw new UserError(fault.message, fault.remedy)
    return { table, container, index: { records, locators, isUnpacked }, faults, claims, isSelfContained }
  }

  if (unit.gathered) return indexed('folder', await unit.gathered.unpack(), true)
  const container = await openContainer(path, await open())
  if (container.kind === 'parquet') {
    return { table: container.table, container: 'parquet', faults, claims: [], isSelfContained: true }
  }
  if (container.kind === 'zip') {
    const unpacked = await unpack({ path, archive: container.archive }, folder)
    if (unpacked) return indexed('zip', unpacked, true)
    throw new UserError(`${path} is a ZIP file, and no Inspect log.`, 'Unpack it, and open its folder.')
  }
  const stored = await indexed(container.kind, { records: container.records, isSelfContained: true }, false)
  const unpacked = await unpack({ path, table: stored.table }, folder)
  return unpacked ? indexed(container.kind, unpacked, true) : stored
}

/** The records of a unit that has been indexed before. A file of many is not read through again. */
export async function reopenRecords(
  unit: Unit,
  open: () => Promise<Bytes>,
  folder: Folder,
  isUnpacked: boolean,
): Promise<Records> {
  const container = unit.gathered ? undefined : await openContainer(unit.path, await open())
  if (container && 'records' in container && !isUnpacked) return container.records
  const unpacked = container?.kind === 'zip' && (await unpack({ path: unit.path, archive: container.archive }, folder))
  return (unpacked || (await openUnit(unit, open, folder)).index!).records
}

/** Among other files, a lone JSON object that no format knows is a configuration or a total, not a table. */
export async function isSideFile({ isStray }: Unit, { table, container }: OpenUnit): Promise<boolean> {
  if (container === 'parquet') return false
  return (isStray === true || (container === 'json' && table.rowCount <= 1)) && !(await recognise(table))
}
