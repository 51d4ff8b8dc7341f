import xxhash from 'xxhash-wasm'

let loaded: ReturnType<typeof xxhash> | undefined

/** Sixteen hex digits of xxHash64. Not `crypto.subtle`, which a site served over plain HTTP doesn't get. */
export async function hash(content: Uint8Array | string): Promise<string> {
  const { h64, h64Raw } = await (loaded ??= xxhash())
  return (typeof content === 'string' ? h64(content) : h64Raw(content)).toString(16).padStart(16, '0')
}
