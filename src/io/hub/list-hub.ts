import { ARCHIVE_ENDING, hasDataEnding, isHidden } from '../../lib/paths.ts'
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
  // Beside Parquet, other files are its description or its source.
  // Beside logs, Parquet is their summary.
  const hasLogs = inside.some((path) => LOGS.test(path) && !isHidden(path))
  const hasParquet = !hasLogs && inside.some((path) => PARQUET.test(path))

  const data =
    hasParquet && !ARCHIVE_ENDING.test(wanted ?? '')
      ? parquet
      : [...stored.keys()].filter((path) => path === wanted || (hasDataEnding(path) && !isHidden(path)))
  const isConverted = address.revision === CONVERTED_REVISION
  const card =
    commit.card ??
    (entries.some(({ path }) => path === 'README.md')
      ? await commit.text('README.md').then(readCard, () => undefined)
      : undefined)
  const memberships = isConverted ? assignConverted(data) : assignConfigs(hasLogs ? [] : data, card)

  // A path asks for its files whether or not the card lists them.
  const isData = new Set(data)
  const paths =
    wanted || hasLogs
      ? inside.filter((path) => hasLogs || isData.has(path))
      : [...memberships]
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
