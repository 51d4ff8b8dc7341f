import { UserError } from '../lib/user-error.ts'
import type { ByteSource } from './byte-source.ts'

/** As much of a Blob as is used, so that the CLI can give files on disk. */
export interface FileLike {
  size: number
  lastModified?: number
  slice(start: number, end: number): Pick<Blob, 'arrayBuffer'>
}

export async function readRange(file: FileLike, start: number, end: number): Promise<Uint8Array> {
  return new Uint8Array(await file.slice(start, end).arrayBuffer())
}

export function blobSource(name: string, blob: FileLike): ByteSource {
  return {
    open: async () => ({ size: blob.size, validator: blob.lastModified?.toString() }),
    isStill: async () => false,
    // Only the page asks, and its files are Blobs.
    direct: async () => blob as Blob,
    async read(start, end, { signal, onBytes }) {
      signal.throwIfAborted()
      try {
        const bytes = await readRange(blob, start, end)
        onBytes(bytes.length)
        return bytes
      } catch (error) {
        if (error instanceof UserError) throw error
        throw new UserError(`${name} was changed, moved or deleted after it was opened.`, 'Open it again.')
      }
    },
  }
}
