import { useState, type ReactNode } from 'react'
import { currentDataset, reopenDataset } from '../../data/dataset/current-dataset.ts'
import { useDataset } from '../../data/dataset/dataset-store.ts'
import { reopenRow, useOpenRow } from '../../data/episode/row-store.ts'
import { plural } from '../../lib/format.ts'
import { Notice } from '../../ui/messages.tsx'

const TROUBLES_SHOWN_AT_FIRST = 3

/** Says what is missing from a dataset that is otherwise usable. */
export function DatasetNotices(): ReactNode {
  const files = useDataset((dataset) => dataset.files)
  const unlisted = useDataset((dataset) => dataset.troubles)
  const isSettled = useDataset((dataset) => dataset.phase === 'settled')
  const [showsAll, setShowsAll] = useState(false)
  const failed = files.flatMap((file) => file.trouble ?? [])
  const unread = isSettled ? files.filter((file) => !file.isRead && !file.trouble).length : 0
  const troubles = [...unlisted, ...failed]
  if (troubles.length + unread === 0) return null

  const retry = (): void => {
    if (unlisted.length > 0) return reopenDataset()
    currentDataset()?.resume()
    if (useOpenRow.getState().trouble) reopenRow()
  }
  const causes = [
    unlisted.length > 0 && `${plural(unlisted.length, 'source')} could not be listed.`,
    failed.length > 0 && `${failed.length} of ${plural(files.length, 'file')} could not be read.`,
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
    </Notice>
  )
}
