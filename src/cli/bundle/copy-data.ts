import { copyFile, writeFile } from 'node:fs/promises'
import { skippedOf } from '../../analysis/summary.ts'
import { openParquet } from '../../containers/parquet/parquet-table.ts'
import { Catalogue } from '../../dataset/catalogue.ts'
import type { Shard } from '../../dataset/cells.ts'
import { reopenRecords } from '../../dataset/open-unit.ts'
import type { FileState } from '../../dataset/state.ts'
import { storedRecords, tableOfStored } from '../../dataset/stored-records.ts'
import type { TablePlan } from '../../dataset/tables.ts'
import { FileAccess } from '../../io/file-access.ts'
import { formatBytes } from '../../lib/format.ts'
import type { JsonObject } from '../../lib/json.ts'
import { folderOf, stemOf } from '../../lib/paths.ts'
import type { Unit } from '../../dataset/units.ts'
import { endsAsParquet } from '../../containers/parquet/footer.ts'
import type { DiskDataset } from '../disk-dataset.ts'
import { DATA_FOLDER } from '../site.ts'
import { progress, warn } from '../terminal.ts'
import { convert, type Convertible } from './convert.ts'
import { writeParts, type Written } from './parquet-parts.ts'
import { planRepacking } from './repack.ts'
import type { SiteFolder } from './site-folder.ts'

export type CopiedFile = Written & Pick<Unit, 'config' | 'split'> & { name: string }

interface Input extends Convertible {
  unit: Unit
  isParquet: boolean
}

/** Puts a dataset into the site's data folder. `ending` is added to every name. */
export async function copyData(
  dataset: DiskDataset,
  site: SiteFolder,
  ending: string,
): Promise<{ files: CopiedFile[]; episodes: number }> {
  const { inputs, plan } = await readInputs(dataset)
  // Parquet is compressed already, so a site that is far too large shows before anything is written.
  site.refuseGrowthBy(inputs.reduce((sum, { isParquet, unit }) => sum + (isParquet ? unit.size! : 0), 0))

  const freePath = (stem: string, type: string, part = 0): string => {
    const path = `${DATA_FOLDER}${stem}${part > 0 ? `-${String(part).padStart(5, '0')}` : ''}${type}${ending}`
    return site.has(path) ? freePath(stem, type, part + 1) : path
  }
  const parquetNamed = (path: string) => (): string => freePath(folderOf(path) + stemOf(path), '.parquet')
  const copy = async ({ path, unit }: Input): Promise<Written[]> => {
    const stem = folderOf(path) + stemOf(path)
    const target = freePath(stem, path.slice(stem.length).replace(/\.gz$/, ending ? '' : '$&'))
    site.refuseFileOf(path, unit.size!)
    progress(`Written ${formatBytes(site.bytes)}: ${target}`)
    // A member of an archive has no place on the disk.
    const location = dataset.onDisk.get(path)?.location
    if (location) await copyFile(location, site.stage(target))
    else await writeFile(site.stage(target), await unit.source.read(0, unit.size!, new FileAccess().context()))
    return [{ path: target, size: site.measure(target) }]
  }
  const write = async (alike: Input[]): Promise<Written[]> => {
    const first = alike[0]!
    const { path, unit, segment } = first
    if (first.isParquet) {
      const bytes = await new FileAccess().openUncached(unit)
      // Gzipped Parquet is read whole either way.
      if (!(await endsAsParquet(bytes))) return copy(first)
      const { isWorthwhile, source } = await planRepacking(await openParquet(path, bytes), bytes)
      const isWanted = (isWorthwhile && segment.format !== undefined) || unit.size! > site.limits.fileBytes
      return isWanted && source ? writeParts(site, parquetNamed(path), source.layout, source.rows) : copy(first)
    }
    if (segment.format === undefined) return copy(first)
    const { layout, rows } = convert(alike, plan!)
    return writeParts(site, parquetNamed(alike.length > 1 || unit.gathered ? 'episodes' : path), layout, rows)
  }

  const files: CopiedFile[] = []
  for (const alike of inBatches(inputs, plan)) {
    const { config, split } = alike[0]!.unit
    for (const file of await write(alike)) {
      files.push({
        ...file,
        name: file.path.slice(DATA_FOLDER.length, file.path.length - ending.length),
        config,
        split,
      })
    }
  }
  return { files, episodes: plan?.format === undefined ? 0 : plan.rowCount }
}

async function readInputs(dataset: DiskDataset): Promise<{ inputs: Input[]; plan?: TablePlan }> {
  const catalogue = new Catalogue({
    list: async () => dataset,
    onUpdate({ facts, files = [] }) {
      if (facts?.bytesRead) progress(`Read ${formatBytes(facts.bytesRead)}`)
      for (const file of files) states.set(file.file, file)
    },
  })
  const states = new Map<number, FileState>()
  await catalogue.refresh()
  for (const { reason } of skippedOf({ files: [...states.values()] })) warn(`Left out: ${reason}`)
  const plans = catalogue.listing ? catalogue.plan() : []
  const { access, entries } = catalogue
  const inputOf = (shard: Shard): Input => {
    const { unit } = entries.all[shard.file]!
    const { records: index, ids } = shard.segment
    async function* records(): AsyncIterable<JsonObject> {
      const stored = await reopenRecords(unit, () => access.openUncached(unit), entries.folder, index!.isUnpacked)
      for await (const record of storedRecords(stored, index!, [...ids.keys()]))
        yield tableOfStored(unit.path, record).readRow(0, [])
    }
    return { ...shard, unit, isParquet: !index, records }
  }
  return {
    inputs: plans
      .flatMap(({ shards }) => shards)
      .toSorted((a, b) => a.file - b.file)
      .map(inputOf),
    plan: plans[0],
  }
}

/** Files of one episode each go together, which spares the page a request for each, unless their names are their runs. */
function inBatches(inputs: Input[], plan: TablePlan | undefined): Input[][] {
  const runs = plan?.columns.filter(({ name }) => plan.recognised.run?.includes(name)) ?? []
  const areNamesRuns = runs.some(({ sources }) => sources.includes('set'))
  const batches = new Map<unknown, Input[]>()
  for (const input of inputs) {
    const { format, roles, ids } = input.segment
    const joins = !input.isParquet && format !== undefined && ids.length === 1 && !areNamesRuns
    const key = joins ? JSON.stringify([format, roles, input.unit.config, input.unit.split]) : input
    if (!batches.has(key)) batches.set(key, [])
    batches.get(key)!.push(input)
  }
  return [...batches.values()]
}
