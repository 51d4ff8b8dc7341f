import { xxhash64 } from 'hyparquet/src/xxhash.js'

/** Sixteen hex digits. Not `crypto.subtle`, which a site served over plain HTTP doesn't get. */
export function hash(content: Uint8Array | string): string {
  const bytes = typeof content === 'string' ? new TextEncoder().encode(content) : content
  return xxhash64(bytes).toString(16).padStart(16, '0')
}
