import { expose } from '../../lib/rpc.ts'
import { scan } from '../../model/find.ts'

let texts: string[] = []

const api = {
  hold: (given: string[]): void => void (texts = given),
  scan: (wanted: Uint8Array, pattern: RegExp): Int32Array => scan(texts, wanted, pattern),
}

export type RegexApi = typeof api

expose(api)
