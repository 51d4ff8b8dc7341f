import { UserError } from '../lib/user-error.ts'
import type { ByteSource } from './byte-source.ts'

export function blobSource(name: string, blob: Blob): ByteSource {
  return {
    open: async () => ({ size: blob.size }),
    isStill: async () => false,
    async read(start, end, { signal, onBytes }) {
      signal.throwIfAborted()
      try {
        const bytes = new Uint8Array(await blob.slice(start, end).arrayBuffer())
        onBytes(bytes.length)
        return bytes
      } catch {
        throw new UserError(`${name} was changed, moved or deleted after it was opened.`, 'Open it again.')
      }
    },
  }
}
