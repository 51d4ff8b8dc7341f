import { plural } from '../lib/format.ts'
import { hash } from '../lib/hash.ts'
import { UserError } from '../lib/user-error.ts'
import { MANIFEST_NAME } from './manifest.ts'

export interface LocalFile {
  /** From the picked or dropped folder on, or the bare name. */
  path: string
  file: Blob
}

/** Files from this computer, known by their content. */
export interface LocalSet {
  fingerprint: string
  title: string
  data: LocalFile[]
  /** Files that describe the data rather than hold it. */
  notes: LocalFile[]
}

const FINGERPRINT_BYTES = 16_384
const NAMES_IN_TITLE = 3

function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1)
}

export async function gatherLocal(given: LocalFile[]): Promise<LocalSet> {
  const root = given[0]?.path.match(/^[^/]+\//)?.[0] ?? ''
  const isOneFolder = root !== '' && given.every(({ path }) => path.startsWith(root))
  const files = given
    .map(({ path, file }) => ({
      path: isOneFolder ? path.slice(root.length) : path,
      file,
      isLoose: !path.includes('/'),
    }))
    .filter(({ path, isLoose }) => isLoose || !/(^|\/)\./.test(path))

  const notes: LocalFile[] = []
  const data: (LocalFile & { print: string })[] = []
  for (const { path, file, isLoose } of files) {
    // A file chosen by name is tried whatever it is, so that the user hears why it didn't open.
    const isNote = path === MANIFEST_NAME || (path === 'README.md' && files.length > 1)
    if (isNote) notes.push({ path, file })
    else if (isLoose || /\.parquet$/i.test(path) || (await file.slice(0, 4).text()) === 'PAR1') {
      data.push({ path, file, print: await fingerprintOf(file) })
    }
  }
  if (data.length === 0) {
    throw new UserError(
      `${isOneFolder ? `The folder ${root.slice(0, -1)}` : 'What you chose'} holds no Parquet file.`,
      'Choose Parquet files, or a folder with some in it.',
    )
  }
  const names = data.map(({ path }) => baseName(path)).toSorted()
  const others = names.length > NAMES_IN_TITLE ? ` and ${plural(names.length - NAMES_IN_TITLE, 'more file')}` : ''
  return {
    // The same for the same content, however the files are named, ordered or chosen.
    fingerprint: hash(
      data
        .map(({ print }) => print)
        .toSorted()
        .join(),
    ),
    title: isOneFolder ? root.slice(0, -1) : names.slice(0, NAMES_IN_TITLE).join(', ') + others,
    data: data
      .toSorted((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true }) || a.print.localeCompare(b.print))
      .map(({ path, file }) => ({ path, file })),
    notes,
  }
}

async function fingerprintOf(file: Blob): Promise<string> {
  const ends = new Blob([String(file.size), file.slice(0, FINGERPRINT_BYTES), file.slice(-FINGERPRINT_BYTES)])
  return hash(new Uint8Array(await ends.arrayBuffer()))
}
