import { expose } from '../../lib/rpc.ts'
import { scan } from '../../episode/find.ts'

const texts: string[] = []

const api = {
  hold: (batch: string[]): void => batch.forEach((text) => texts.push(text)),
  scan: (wanted: Uint8Array, pattern: RegExp): Int32Array => scan(texts, wanted, pattern),
}

export type RegexApi = typeof api

expose(api)
