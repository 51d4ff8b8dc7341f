import { copyFile } from 'node:fs/promises'
import { formatBytes } from '../../lib/format.ts'
import { folderOf, stemOf } from '../../lib/paths.ts'
import { sentencesOf, troubleOf } from '../../lib/user-error.ts'
import type { RowTable } from '../../table/table.ts'
import { withoutClaimed } from '../../dataset/claims.ts'
import { lightTableOf } from '../../dataset/light-table.ts'
import { directAccess, readUnits } from '../../dataset/read-units.ts'
import type { Unit } from '../../dataset/units.ts'
import { endsAsParquet } from '../../containers/parquet/footer.ts'
import type { DiskDataset } from '../disk-dataset.ts'
import { DATA_FOLDER } from '../site.ts'
import { progress, readingProgress, warn } from '../terminal.ts'
import { convert, type Convertible } from './convert.ts'
import { writeParts, type Written } from './parquet-parts.ts'
import { planRepacking } from './repack.ts'
import type { SiteFolder } from './site-folder.ts'

export type CopiedFile = Written & Pick<Unit, 'config' | 'split'> & { name: string }

interface Input extends Convertible {
  path: string
  unit: Unit
  isParquet: boolean
  claims: string[]
}

/** Puts a dataset into the site's data folder. `ending` is added to every name. */
export async function copyData(
  dataset: DiskDataset,
  site: SiteFolder,
  ending: string,
): Promise<{ files: CopiedFile[]; episodes: number }> {
  const inputs = withoutClaimed(await readInputs(dataset), ({ claims }) => claims)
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
    await copyFile(dataset.locations.get(path)!, site.stage(target))
    return [{ path: target, size: site.measure(target) }]
  }
  const write = async (alike: Input[]): Promise<Written[]> => {
    const first = alike[0]!
    const { path, unit, light } = first
    if (first.isParquet) {
      const bytes = await directAccess()(unit)
      // Gzipped Parquet is read whole either way.
      if (!(await endsAsParquet(bytes))) return copy(first)
      const { isWorthwhile, source } = await planRepacking(await first.table(), bytes)
      const isWanted = (isWorthwhile && light.format !== undefined) || unit.size! > site.limits.fileBytes
      return isWanted && source ? writeParts(site, parquetNamed(path), source.layout, source.rows) : copy(first)
    }
    if (light.format === undefined) return copy(first)
    const { layout, rows } = convert(alike)
    return writeParts(site, parquetNamed(alike.length > 1 || unit.gathered ? 'episodes' : path), layout, rows)
  }

  const files: CopiedFile[] = []
  for (const alike of inBatches(inputs)) {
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
  return { files, episodes: inputs.reduce((sum, { light }) => sum + (light.format ? light.ids.length : 0), 0) }
}

async function readInputs({ files }: DiskDataset): Promise<Input[]> {
  const inputs: Input[] = []
  for await (const read of readUnits(files, readingProgress())) {
    try {
      if ('error' in read) throw read.error
      const { unit, reopen, opened } = read
      const { table, faults, claims, index } = opened
      for (const fault of faults.first) warn(`Left out: ${sentencesOf(fault)}`)
      // A file of lines is costly to index again, and a document is costly to keep.
      const kept: RowTable | undefined = index && (index.isUnpacked || table.rowCount === 1) ? undefined : table
      inputs.push({
        path: unit.path,
        unit,
        claims,
        isParquet: opened.container === 'parquet',
        light: await lightTableOf(table, { skim: false }),
        fields: table.fields,
        table: tableSource(kept, reopen),
      })
    } catch (error) {
      warn(`Left out: ${sentencesOf(troubleOf(error))}`)
    }
  }
  return inputs
}

/** Apart from its caller, so that it holds on to nothing else there. */
function tableSource(kept: RowTable | undefined, reopen: () => Promise<{ table: RowTable }>): Input['table'] {
  return async () => kept ?? (await reopen()).table
}

/** Files of one episode each go together, which spares the page a request for each, unless their names are their runs. */
function inBatches(inputs: Input[]): Input[][] {
  const batches = new Map<unknown, Input[]>()
  for (const input of inputs) {
    const { format, roles, ids } = input.light
    const joins = !input.isParquet && format !== undefined && ids.length === 1 && roles.run !== undefined
    const key = joins ? JSON.stringify([format, roles, input.unit.config, input.unit.split]) : input
    if (!batches.has(key)) batches.set(key, [])
    batches.get(key)!.push(input)
  }
  return [...batches.values()]
}
