import { open, stat } from 'node:fs/promises'
import pMap from 'p-map'
import { plural } from '../lib/format.ts'
import { messageOf, UserError } from '../lib/user-error.ts'
import { listLocal } from '../io/list-local.ts'
import type { Listing } from '../io/listing.ts'
import { gatherLocal, type FileLike } from '../io/local-files.ts'
import type { DiskFile } from './disk-files.ts'
import { warn } from './terminal.ts'

export interface DiskDataset extends Listing {
  /** By each file's path in the dataset. */
  locations: Map<string, string>
}

/** Lists files exactly as the page would if they were dropped on it. */
export async function listDisk(files: DiskFile[]): Promise<DiskDataset> {
  const given = await pMap(files, async (file) => ({ ...file, file: await fileAt(file) }), { concurrency: 64 })
  const locationOf = new Map(given.map(({ file, location }) => [file, location]))
  const set = await gatherLocal(given)
  const listing = await listLocal(set)
  const locations = new Map(listing.files.map(({ path }, index) => [path, locationOf.get(set.data[index]!.file)!]))
  return { ...listing, locations }
}

/** What is served or published must not grow by a link that its owner has forgotten. */
export function withoutOutsiders(files: DiskFile[], followsLinks: boolean): DiskFile[] {
  const outside = followsLinks ? [] : files.filter(({ isOutside }) => isOutside)
  if (outside.length === 0) return files
  warn(
    `Left out ${plural(outside.length, 'file')} that a link leads to from outside the given paths, such as ${outside[0]!.path}. Add --follow-links to take them in.`,
  )
  return files.filter(({ isOutside }) => !isOutside)
}

/** Node's own file-backed Blob misreports sizes past 4 GB, and can't read a file that is still growing. */
async function fileAt({ path, location }: DiskFile): Promise<FileLike> {
  const { size } = await stat(location)
  const read = async (start: number, end: number): Promise<ArrayBuffer> => {
    const bytes = new Uint8Array(Math.max(0, Math.min(size, end) - start))
    const handle = await open(location).catch((error: unknown) => {
      throw new UserError(`${path} can't be read (${messageOf(error)}).`, 'Check its permissions.')
    })
    const { bytesRead } = await handle.read(bytes, 0, bytes.length, start).finally(() => handle.close())
    if (bytesRead < bytes.length) throw new UserError(`${path} shrank while it was being read.`, 'Run this again.')
    return bytes.buffer
  }
  return { size, slice: (start, end) => ({ arrayBuffer: () => read(start, end) }) }
}
