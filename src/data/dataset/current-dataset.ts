import type { LocalSet } from '../../sources/local-files.ts'
import type { Link } from '../../url/link.ts'
import { parseLocalSource } from '../../url/local-source.ts'
import { initialDataset, useDataset } from './dataset-store.ts'
import { OpenDataset } from './open-dataset.ts'

type Wanted = Pick<Link, 'sources'>

/** Kept for the life of the tab, so that Back returns to local files without asking for them again. */
const localSets = new Map<string, LocalSet>()
let dataset: OpenDataset | undefined
let wanted: Wanted | undefined

export function currentDataset(): OpenDataset | undefined {
  return dataset
}

/** Makes the open dataset the one that the link names. */
export function followLink({ sources }: Wanted): void {
  if (JSON.stringify({ sources }) === JSON.stringify(wanted)) return
  wanted = { sources }
  reopenDataset()
}

export function reopenDataset(): void {
  const { sources } = wanted!
  const name = parseLocalSource(sources[0])
  const local = name && localSets.get(name.fingerprint)
  dataset?.close()
  dataset = undefined
  if (local) dataset = new OpenDataset({ local })
  else if (!name) dataset = new OpenDataset({ sources: sources.length > 0 ? sources : ['./'], base: location.href })
  useDataset.setState({ ...initialDataset(useDataset.getState().serial + 1), wanted: local ? undefined : name }, true)
}

export function keepLocalSet(set: LocalSet): void {
  localSets.set(set.fingerprint, set)
}
