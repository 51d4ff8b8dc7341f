import type { HubAccess } from '../../io/hub/endpoints.ts'
import type { LocalSet } from '../../io/local-files.ts'
import { DEFAULT_HUB, type Link } from '../../url/link.ts'
import { parseLocalSource } from '../../url/local-source.ts'
import { initialDataset, useDataset } from './dataset-store.ts'
import { OpenDataset } from './open-dataset.ts'

type Wanted = Pick<Link, 'sources' | 'hub' | 'off' | 'roles'>

/** Kept for the life of the tab, so that Back returns to local files without asking for them again. */
const localSets = new Map<string, LocalSet>()
let dataset: OpenDataset | undefined
let wanted: Wanted | undefined
let tokenFor: (origin: string) => string | undefined

export function currentDataset(): OpenDataset | undefined {
  return dataset
}

/** Makes the open dataset the one that the link names. */
export function followLink({ sources, hub, off, roles }: Wanted, tokens: typeof tokenFor): void {
  tokenFor = tokens
  const before = wanted
  wanted = { sources, hub, off, roles }
  const isSame = (part: keyof Wanted): boolean => JSON.stringify(wanted![part]) === JSON.stringify(before?.[part])
  const isSameSource = isSame('sources') && isSame('hub')
  if (!isSameSource || !isSame('off')) open(isSameSource)
  else if (!isSame('roles')) dataset?.chooseRoles(roles)
}

export function reopenDataset(): void {
  open(true)
}

function open(isSameSource: boolean): void {
  const { sources, hub: origin = DEFAULT_HUB, off, roles } = wanted!
  const name = parseLocalSource(sources[0])
  const local = name && localSets.get(name.fingerprint)
  const hub: HubAccess = { origin, token: tokenFor(origin) }
  dataset?.close()
  dataset = undefined
  if (local) dataset = new OpenDataset({ local, off }, roles)
  else if (!name)
    dataset = new OpenDataset({ sources: sources.length > 0 ? sources : ['./'], base: location.href, hub, off }, roles)
  // The dataset's menu stays open while its splits are switched.
  const { serial, title, subsets } = useDataset.getState()
  useDataset.setState(
    { ...initialDataset(serial + 1), ...(isSameSource && { title, subsets }), wanted: local ? undefined : name },
    true,
  )
}

export function keepLocalSet(set: LocalSet): void {
  localSets.set(set.fingerprint, set)
}
