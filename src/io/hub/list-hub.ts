import { plural } from '../../lib/format.ts'
import { asList, asObject } from '../../lib/loose.ts'
import { ARCHIVE_ENDING, baseName, hasDataEnding, isHidden, stemOf } from '../../lib/paths.ts'
import { UserError } from '../../lib/user-error.ts'
import type { ReadContext } from '../byte-source.ts'
import { HttpSource } from '../http-source.ts'
import { listingOf, type Listing } from '../listing.ts'
import { CONVERTED_REVISION, type HubAddress } from './address.ts'
import { HubCommit } from './api.ts'
import { assignConfigs, assignConverted, globMatcher, readCard } from './configs.ts'
import { hubFileEndpoint, type HubAccess } from './endpoints.ts'

const PARQUET = /\.(parquet|parq|pq)$/i
/** The Hub's conversion makes nothing useful of an episode that is a file or a folder. */
const LOGS = /\.(eval|traj|traj\.json)$|(^|\/)trajectory\.json$/i

export async function listHub(address: HubAddress, access: HubAccess, context: ReadContext): Promise<Listing> {
  const listing = await listRevision(address, access, context)
  const paths = listing.files.flatMap(({ path, isStray }) => (isStray ? [] : [path]))
  const isBestAsStored = paths.some((path) => PARQUET.test(path) || LOGS.test(path))

  // A table stored in another format has a Parquet copy on a branch, which can be read by range.
  if (!isBestAsStored && !address.path && (address.revision ?? 'main') === 'main') {
    const converted = await listRevision({ ...address, revision: CONVERTED_REVISION }, access, context).catch(
      () => undefined,
    )
    if (converted && converted.files.length > 0) return converted
  }
  if (paths.length > 0) return listing
  throw new UserError(
    `${listing.title} holds no Parquet, JSON, .eval, CSV or TSV file.`,
    address.path || address.config
      ? `Check the address, or open all of ${address.id}.`
      : 'Download and unpack its files, and drop them here.',
  )
}

async function listRevision(address: HubAddress, access: HubAccess, context: ReadContext): Promise<Listing> {
  const commit = await HubCommit.pin(address.id, address.revision, access, context)
  const { path: wanted, config, split } = address
  const entries = await commit.files(folderToList(wanted))
  const stored = new Map(entries.map((entry) => [entry.path, entry]))
  const matches = globMatcher(wanted ?? '**')
  const inside = [...stored.keys()].filter((path) => path === wanted || path.startsWith(`${wanted}/`) || matches(path))
  const parquet = [...stored.keys()].filter((path) => PARQUET.test(path))
  const isConverted = address.revision === CONVERTED_REVISION
  const card =
    commit.card ??
    (entries.some(({ path }) => path === 'README.md')
      ? await commit.text('README.md').then(readCard, () => undefined)
      : undefined)
  const configs = asList(asObject(card).configs)
  const isAnyParquet = inside.some((path) => PARQUET.test(path))
  // Beside logs, Parquet that no card declares is their summary. Otherwise the other files are its description or its source.
  const hasLogs = !(isAnyParquet && configs.length > 0) && inside.some((path) => LOGS.test(path) && !isHidden(path))
  const data =
    isAnyParquet && !hasLogs && !ARCHIVE_ENDING.test(wanted ?? '')
      ? parquet
      : [...stored.keys()].filter((path) => path === wanted || (hasDataEnding(path) && !isHidden(path)))

  const memberships = isConverted ? assignConverted(data) : assignConfigs(hasLogs ? [] : data, card)

  // A file is listed under its narrowest config, and may belong to the one that is asked for as well.
  const named = configs.filter((entry) => asObject(entry).config_name === config)
  const asked = named.length > 0 && !isConverted ? assignConfigs(data, { configs: named }) : memberships
  // A path asks for its files whether or not the card lists them.
  const isData = new Set(data)
  const paths =
    wanted || hasLogs
      ? inside.filter((path) => hasLogs || isData.has(path))
      : [...asked]
          .filter(([, own]) => (config ?? own.config) === own.config && (split ?? own.split) === own.split)
          .map(([path]) => path)

  const files = paths.map((path) => {
    const { size, lfs, oid } = stored.get(path)!
    const endpoint = hubFileEndpoint(commit.fileUrl(path), path, commit.id, access)
    const contentId = lfs?.oid ?? oid ?? `${commit.sha}/${path}`
    const source =
      size == null
        ? new HttpSource(endpoint)
        : HttpSource.pinned(endpoint, { size, validator: `${access.origin} ${contentId}` })
    return {
      path,
      home: `hf:${commit.id}`.toLowerCase(),
      size: size ?? undefined,
      ...memberships.get(path),
      source,
      isStray: !isData.has(path),
    }
  })
  const listing = listingOf([commit.id, wanted, config, split].filter(Boolean).join('/'), files)
  const endingOf = (path: string): string => baseName(path).slice(stemOf(path).length)
  const endings = new Set(paths.map(endingOf))
  const unsorted =
    wanted || config || hasLogs || configs.length > 0
      ? []
      : data.filter((path) => !memberships.has(path) && !isHidden(path) && endings.has(endingOf(path)))
  if (unsorted.length > 0) {
    listing.troubles.push({
      message: `${commit.id} has ${plural(unsorted.length, 'file')} whose name fits no split, such as ${unsorted[0]}. The Hub leaves those out, and so does this list.`,
      remedy: `To take them in, open hf://datasets/${commit.id}/**.`,
    })
  }
  if (isConverted && paths.some((path) => path.includes('/partial-'))) {
    listing.troubles.push({
      message: `The Hub has converted only the first 5 GB of ${commit.id} to Parquet.`,
      remedy: 'To see the rest, download the dataset and open it from this computer.',
    })
  }
  return { ...listing, commit: commit.sha, firstRow: address.row }
}

/** The deepest folder that is sure to hold all that a path or glob can mean. */
function folderToList(path: string | undefined): string {
  return (path ?? '')
    .replace(/[*?[].*$/, '')
    .split('/')
    .slice(0, -1)
    .join('/')
}
