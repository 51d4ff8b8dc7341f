import { existsSync } from 'node:fs'
import { UserError } from '../lib/user-error.ts'
import { parseHubAddress } from '../io/hub/address.ts'
import { DEFAULT_HUB } from '../url/link.ts'

/** A Hub id or an address, as against a path. */
export function isRemote(source: string): boolean {
  if (existsSync(source)) return false
  if (!parseHubAddress(source, DEFAULT_HUB)) return /^https?:\/\//i.test(source)
  // runs/monday is shaped like an id.
  if (!existsSync(source.split('/')[0]!)) return true
  throw new UserError(`${source} does not exist.`, `Check the path. For a Hub dataset, write hf://datasets/${source}.`)
}
