import { useMemo, type ReactNode } from 'react'
import type { Table } from '../../browser/dataset/dataset-store.ts'
import { measure, measuresScan, useMeasures } from '../../browser/scan/measures.ts'
import { isUnderWay } from '../../browser/scan/scan.ts'
import { costOf, ScanFailures, ScanProgress } from '../../charts/scan-progress.tsx'
import { formatCount, plural } from '../../lib/format.ts'
import { columnNamed } from '../../db/where.ts'
import { LinkTo } from '../../state/link-to.tsx'
import { TroubleCard } from '../../ui/messages.tsx'
import { useScope } from './scope.ts'
import './search.css'

const MEANINGS = {
  repeat_rate: 'Repeats, as a share of attempts to submit',
  repeated_submissions: "An agent's earlier program again, apart from comments and layout",
  compile_errors: 'Submissions that did not compile',
  failed_commands: 'Turns with a command that failed',
  cut_turns: 'Replies cut at the token limit',
  restarts: 'Times that a chat began again',
  reasoning_share: "Reasoning's share of what the model wrote",
  longest_command_run: 'Most turns running with the same command',
  tokens_to_first_submission: 'Tokens generated until then',
  tokens_to_best_submission: 'The same, until the one that counted',
}

export function MeasuresCard({
  table,
  keys,
  isDetailed,
}: {
  table: Table
  keys: number[] | undefined
  isDetailed?: boolean
}): ReactNode {
  const { results, measured, trouble } = useMeasures()
  const isBusy = measuresScan.useState(isUnderWay)
  // oxlint-disable-next-line exhaustive-deps -- `results` grows in place
  const plan = useMemo(() => keys && results.plan(table, keys), [table, keys, results, measured])
  if (!isDetailed && !plan?.episodes) return null
  return (
    <section className="measures wide" aria-label="Scan">
      <h2>Behaviour measures</h2>
      <p className="muted">
        {measured > 0
          ? `${formatCount(measured)} of ${plural(table.rowCount, 'episode')} scanned.${measured < table.rowCount ? ' The others are missing, not zero.' : ''}`
          : 'One scan of the traces adds repeated submissions, failed commands and more as columns, and fills the SQL tables turns and submissions.'}
      </p>
      {isBusy ? (
        <ScanProgress scan={measuresScan} />
      ) : (
        plan !== undefined &&
        plan.episodes > 0 && <button onClick={() => void measure(table, keys!)}>Scan {costOf(plan)}</button>
      )}
      {trouble && <TroubleCard trouble={trouble} />}
      <ScanFailures scan={measuresScan} />
      {isDetailed && (
        <dl>
          {Object.entries(MEANINGS).map(
            ([name, meaning]) =>
              (measured === 0 || columnNamed(table, name)) && (
                <div key={name}>
                  <dt className="mono">
                    {measured > 0 ? <LinkTo change={{ view: 'runs', measure: name }}>{name}</LinkTo> : name}
                  </dt>
                  <dd className="muted">{meaning}</dd>
                </div>
              ),
          )}
        </dl>
      )}
    </section>
  )
}

/** For Runs, where the measures are missed. */
export default function MeasuresOffer({ table }: { table: Table }): ReactNode {
  return <MeasuresCard table={table} keys={useScope(table, false)} />
}
