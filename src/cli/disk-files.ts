import { access, constants, readdir, realpath, stat } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { isHidden } from '../lib/paths.ts'
import { messageOf, UserError } from '../lib/user-error.ts'

export interface DiskFile {
  /** As a browser would name it if the same files and folders were dropped on the page. */
  path: string
  /** With every link resolved. */
  location: string
  /** A link inside a folder leads to it, and it lies in none of the given paths. */
  isOutside: boolean
}

/** The given files, and those in the given folders. Hidden folders are left alone. */
export async function findFiles(given: string[]): Promise<DiskFile[]> {
  for (const path of given) await requireExisting(path)
  const roots = [...new Set(given.map((path) => resolve(path)))]
  const reals = await Promise.all(roots.map((root) => realpath(root).catch(() => root)))
  const found = new Map<string, DiskFile>()
  for (const root of roots) {
    const isTaken = roots.some((other) => other !== root && basename(other) === basename(root))
    const name = isTaken ? relative(commonParent(roots), root).replaceAll(sep, '/') : basename(root)
    for await (const file of walk(root, name, new Set())) {
      const isOutside = !reals.some((real) => isWithin(real, file.location))
      if (!found.has(file.location)) found.set(file.location, { ...file, isOutside })
    }
  }
  return [...found.values()]
}

export async function requireExisting(path: string): Promise<void> {
  await access(path, constants.R_OK).catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'ENOENT' ? 'does not exist' : `can't be read (${messageOf(error)})`
    throw new UserError(`${path} ${cause}.`, 'Check the path.')
  })
}

async function* walk(location: string, path: string, above: Set<string>): AsyncIterable<Omit<DiskFile, 'isOutside'>> {
  // A link inside a folder may point at nothing.
  const details = await stat(location).catch(() => undefined)
  if (!details) return
  const real = await realpath(location)
  if (details.isFile()) yield { path, location: real }
  if (!details.isDirectory() || above.has(real)) return
  for (const name of await readdir(location)) {
    if (!isHidden(`${name}/`)) yield* walk(join(location, name), `${path}/${name}`, new Set([...above, real]))
  }
}

function commonParent(paths: string[]): string {
  let parent = dirname(paths[0]!)
  while (!paths.every((path) => isWithin(parent, path)) && parent !== dirname(parent)) parent = dirname(parent)
  return parent
}

export function isWithin(folder: string, location: string): boolean {
  const path = relative(folder, location)
  return path.split(sep)[0] !== '..' && !isAbsolute(path)
}
