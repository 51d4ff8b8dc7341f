import { troubleOf } from '../lib/user-error.ts'
import { blobSource } from './blob-source.ts'
import { listingOf, withUniquePaths, type Listing } from './listing.ts'
import type { LocalSet } from './local-files.ts'
import { MANIFEST_NAME, parseManifest } from './manifest.ts'

/** Every data file is opened. A manifest among them only describes those that it lists. */
export async function listLocal({ title, data, notes }: LocalSet): Promise<Listing> {
  const listing = listingOf(
    title,
    withUniquePaths(data.map(({ path, file }) => ({ path, size: file.size, source: blobSource(path, file) }))),
  )
  const manifestFile = notes.find(({ path }) => path === MANIFEST_NAME)?.file
  if (!manifestFile) return listing
  try {
    const manifest = parseManifest(MANIFEST_NAME, await manifestFile.text())
    const entries = new Map(manifest.files.map((entry) => [entry.path.replace(/^\.\//, ''), entry]))
    return {
      ...listing,
      title: manifest.title ?? title,
      synthetic: manifest.synthetic,
      roles: manifest.roles,
      files: listing.files.map((file) => {
        const entry = entries.get(file.path)
        return { ...file, config: entry?.config ?? undefined, split: entry?.split ?? undefined }
      }),
    }
  } catch (error) {
    return { ...listing, troubles: [troubleOf(error)] }
  }
}
