import { useState, type ReactNode } from 'react'
import { currentDataset, reopenDataset } from '../../browser/dataset/current-dataset.ts'
import { useDataset } from '../../browser/dataset/dataset-store.ts'
import { reopenRow, useOpenRow } from '../../browser/episode/row-store.ts'
import { formatCount, plural } from '../../lib/format.ts'
import { distinctTroubles } from '../../lib/user-error.ts'
import { useLink } from '../../state/link-store.ts'
import { Notice } from '../../ui/messages.tsx'
import { DEFAULT_HUB } from '../../url/link.ts'
import { TokenForm } from './token-form.tsx'

const TROUBLES_SHOWN_AT_FIRST = 3

/** Says what is missing from a dataset that is otherwise usable. */
export function DatasetNotices(): ReactNode {
  const files = useDataset((dataset) => dataset.files)
  const unlisted = useDataset((dataset) => dataset.troubles)
  const isSettled = useDataset((dataset) => dataset.phase === 'settled')
  const hub = useLink((link) => link.hub) ?? DEFAULT_HUB
  const rowTrouble = useOpenRow((row) => row.trouble)
  const [showsAll, setShowsAll] = useState(false)
  const failed = files.flatMap((file) => file.trouble ?? [])
  const unread = isSettled ? files.filter((file) => !file.isRead && !file.trouble).length : 0
  const faults = files.flatMap((file) => (file.faults?.count ? [file.faults] : []))
  const faultCount = faults.reduce((sum, { count }) => sum + count, 0)
  const listedFaults = faults.flatMap(({ first }) => first)
  const troubles = distinctTroubles([...unlisted, ...failed, ...listedFaults])
  const tokenForm = [...troubles, rowTrouble].some((trouble) => trouble?.offer === 'token') && (
    <TokenForm origin={hub} onChange={reopenDataset} />
  )
  // A table from the cache needs no token, but its episodes may.
  if (troubles.length + unread === 0) return tokenForm && <Notice>{tokenForm}</Notice>

  const retry = (): void => {
    if (unlisted.length > 0 || failed.length + unread === 0) return reopenDataset()
    currentDataset()?.resume()
    if (useOpenRow.getState().trouble) reopenRow()
  }
  const causes = [
    unlisted.length > 0 && `${plural(unlisted.length, 'source')} could not be listed in full.`,
    failed.length > 0 && `${failed.length} of ${plural(files.length, 'file')} could not be read.`,
    faultCount > 0 && `${plural(faultCount, 'part')} of ${plural(faults.length, 'file')} could not be read.`,
    unread > 0 && `Reading was cancelled with ${plural(unread, 'file')} to go.`,
  ]
  const shown = showsAll ? troubles : troubles.slice(0, TROUBLES_SHOWN_AT_FIRST)
  return (
    <Notice action={<button onClick={retry}>{troubles.length > 0 ? 'Retry' : 'Resume'}</button>}>
      <strong>{causes.filter(Boolean).join(' ')} Counts and charts are partial.</strong>
      {shown.map(({ message, remedy }) => (
        <p key={message}>
          {message} {remedy}
        </p>
      ))}
      {shown.length < troubles.length && (
        <button className="link" onClick={() => setShowsAll(true)}>
          show {troubles.length - shown.length} more
        </button>
      )}
      {showsAll && listedFaults.length < faultCount && (
        <p>{formatCount(faultCount - listedFaults.length)} more are not listed.</p>
      )}
      {tokenForm}
    </Notice>
  )
}
