import { useState, type ReactNode } from 'react'
import { useStore } from 'zustand'
import { isUnderWay, Scan } from '../analysis/scan.ts'
import { linkToRow } from '../browser/dataset/row-link.ts'
import { formatBytes, formatCount, formatSeconds, plural } from '../lib/format.ts'
import type { ScanPlan } from '../dataset/scan/plan.ts'
import { LinkTo } from '../state/link-to.tsx'
import { Notice } from '../ui/messages.tsx'

const FAILURES_AT_FIRST = 3

export function costOf({ episodes, storedBytes }: ScanPlan): string {
  return `${plural(episodes, 'episode')}, ${formatBytes(storedBytes)}`
}

export function ScanProgress({ scan }: { scan: Scan }): ReactNode {
  const state = useStore(scan.store)
  const { phase, done, episodes, share, secondsLeft } = state
  if (!isUnderWay(state)) return null
  return (
    <span className="scan-progress">
      <progress aria-label="Scanning" value={share} />
      <span className="muted number" role="status">
        {formatCount(done)} of {formatCount(episodes)} read
        {phase === 'paused'
          ? ' · paused'
          : secondsLeft !== undefined && ` · ${formatSeconds(Math.ceil(secondsLeft)).replace('.0', '')} left`}
      </span>
      <span className="group">
        <button onClick={() => scan.togglePause()}>{phase === 'paused' ? 'Resume' : 'Pause'}</button>
        <button onClick={() => scan.cancel()}>Cancel</button>
      </span>
    </span>
  )
}

export function ScanFailures({ scan }: { scan: Scan }): ReactNode {
  const failures = useStore(scan.store, (state) => state.failures)
  const [limit, setLimit] = useState(FAILURES_AT_FIRST)
  if (failures.length === 0) return null
  return (
    <Notice>
      <strong>
        {plural(
          failures.reduce((sum, { count }) => sum + count, 0),
          'episode',
        )}{' '}
        could not be read, and were left out.
      </strong>
      {failures.slice(0, limit).map(({ name, key, count, reason }, index) => (
        <p key={index}>
          {key === undefined ? (
            `${plural(count, 'episode')} of ${name}`
          ) : (
            <LinkTo change={{ ...linkToRow(true, key, name), view: 'episodes' }}>{name}</LinkTo>
          )}
          : {reason}
        </p>
      ))}
      {failures.length > limit && (
        <button className="link" onClick={() => setLimit(limit + 200)}>
          show {formatCount(failures.length - limit)} more
        </button>
      )}
    </Notice>
  )
}
