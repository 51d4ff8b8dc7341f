import { baseName } from '../lib/paths.ts'
import type { Folder } from '../table/records.ts'
import type { Bytes, DataFile } from '../io/byte-source.ts'
import { contentOf, readWhole } from '../containers/text/chunks.ts'
import { decodeJson } from '../containers/text/utf8.ts'

export type OpenBytes = (file: DataFile) => Promise<Bytes>

/** A dataset's files by path, read whole on request. */
export function folderOfFiles(files: DataFile[], open: OpenBytes): Folder {
  const byPath = new Map(files.map((file) => [file.path, file]))
  const byName = new Map<string, string[]>()
  for (const { path } of files)
    (byName.get(baseName(path)) ?? byName.set(baseName(path), []).get(baseName(path))!).push(path)
  const whole = async (path: string): Promise<Uint8Array> =>
    readWhole(await contentOf(path, await open(byPath.get(path)!)))
  return {
    has: (path) => byPath.has(path),
    named: (name) => byName.get(name) ?? [],
    // A log may hold any bytes that a program printed.
    text: async (path) => new TextDecoder().decode(await whole(path)),
    json: async (path) => decodeJson(path, await whole(path)),
  }
}
