import { openAsBlob } from 'node:fs'
import { readdir, realpath, stat } from 'node:fs/promises'
import { basename, dirname, join, relative, resolve, sep } from 'node:path'
import { isHidden } from '../lib/paths.ts'
import { messageOf, UserError } from '../lib/user-error.ts'

export interface DiskFile {
  /** As a browser would name it if the same files and folders were dropped on the page. */
  path: string
  location: string
}

/** The given files, and those in the given folders. Hidden folders are left alone. */
export async function findFiles(given: string[]): Promise<DiskFile[]> {
  const roots = [...new Set(given.map((path) => resolve(path)))]
  const found = new Map<string, DiskFile>()
  for (const root of roots) {
    const isTaken = roots.some((other) => other !== root && basename(other) === basename(root))
    const name = isTaken ? relative(commonParent(roots), root).replaceAll(sep, '/') : basename(root)
    for await (const file of walk(root, name, new Set())) if (!found.has(file.location)) found.set(file.location, file)
  }
  return [...found.values()]
}

async function* walk(location: string, path: string, above: Set<string>): AsyncIterable<DiskFile> {
  const details = await stat(location).catch((error: NodeJS.ErrnoException) => {
    // A link inside a folder may point at nothing.
    if (above.size > 0) return undefined
    const cause = error.code === 'ENOENT' ? 'does not exist' : `can't be read (${messageOf(error)})`
    throw new UserError(`${location} ${cause}.`, 'Check the path.')
  })
  if (details?.isFile()) yield { path, location }
  if (!details?.isDirectory()) return
  const real = await realpath(location)
  if (above.has(real)) return
  for (const name of await readdir(location)) {
    if (!isHidden(`${name}/`)) yield* walk(join(location, name), `${path}/${name}`, new Set([...above, real]))
  }
}

function commonParent(paths: string[]): string {
  let parent = dirname(paths[0]!)
  while (paths.some((path) => relative(parent, path).startsWith('..'))) parent = dirname(parent)
  return parent
}

export function blobOf({ location }: DiskFile): Promise<Blob> {
  return openAsBlob(location)
}
