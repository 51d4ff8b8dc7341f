import { useQuery } from '@tanstack/react-query'
import { useEffect, useMemo, useState, type ReactNode } from 'react'
import { useStore } from 'zustand'
import { isUnderWay, Scan } from '../../analysis/scan.ts'
import { currentSession, useDataset } from '../../browser/dataset/current-dataset.ts'
import { useExportRefusal } from '../../browser/queries/gaps.ts'
import { useCount, useKeys } from '../../browser/queries/keys.ts'
import { exportSamples, forecast } from '../../browser/scan/sample-export.ts'
import { costOf, ScanFailures, ScanProgress } from '../../charts/scan-progress.tsx'
import { isPartial, type Table } from '../../dataset/state.ts'
import { formatBytes, plural } from '../../lib/format.ts'
import { messageOf, type Trouble } from '../../lib/user-error.ts'
import { planScan } from '../../dataset/scan/plan.ts'
import { describeCounts, type Sample, type SampleOptions } from '../../analysis/samples.ts'
import { canPickBest, heldOutCountQuery, sampleKeysQuery, type SamplePick } from '../../db/sample-rows.ts'
import { useSelection } from '../../state/link-store.ts'
import { Dialog } from '../../ui/dialog.tsx'
import { openSink } from '../../ui/file-sink.ts'
import { TroubleCard } from '../../ui/messages.tsx'
import './export.css'

export default function SamplesDialog({ table, onClose }: { table: Table; onClose(): void }): ReactNode {
  const { roles } = table
  const selection = useSelection()
  const partial = useDataset(isPartial)
  const [options, setOptions] = useState<SampleOptions>({})
  const [pick, setPick] = useState<SamplePick>({})
  const [outcome, setOutcome] = useState<string | Trouble>()
  const [scan] = useState(() => new Scan(currentSession().dataset))
  const isBusy = useStore(scan.store, isUnderWay)
  useEffect(() => () => scan.cancel(), [scan])

  const keysSql = sampleKeysQuery(table, selection, pick)
  const { data: keys, isPlaceholderData: isStale } = useKeys(table, keysSql)
  const heldOut = useCount(table, heldOutCountQuery(table, selection)).data ?? 0
  const plan = useMemo(() => keys && planScan(table.shards, keys), [table, keys])
  const refusal = useExportRefusal(table, selection)
  const isReady = keys !== undefined && keys.length > 0 && !isStale && !refusal
  const foreseen = useQuery({
    queryKey: ['forecast', table.serial, keysSql, options],
    queryFn: ({ signal }) => forecast(table, keys!, options, signal),
    enabled: isReady,
  }).data

  const start = async (): Promise<void> => {
    setOutcome(undefined)
    let sink
    try {
      sink = await openSink('samples.jsonl', foreseen?.bytes ?? plan!.decodedBytes)
      if (!sink) return
      const counts = await exportSamples(scan, table, keys!, options, sink.write.bind(sink))
      await (counts?.samples ? sink.close() : sink.abort())
      setOutcome(
        !counts
          ? 'Cancelled. Nothing was saved.'
          : counts.samples
            ? `Exported ${describeCounts(counts)}.`
            : 'These options leave no reply to learn, so nothing was saved.',
      )
    } catch (error) {
      void sink?.abort()
      setOutcome({
        message: `The file could not be written: ${messageOf(error)}`,
        remedy: 'Free some space, or run "rollscope export" in a terminal.',
      })
    }
  }
  const option = (name: keyof SampleOptions, label: string): ReactNode => (
    <label>
      <input
        type="checkbox"
        checked={options[name] ?? false}
        onChange={({ target }) => setOptions({ ...options, [name]: target.checked })}
      />
      {label}
    </label>
  )

  return (
    <Dialog title="Export chats for fine-tuning" isWide onClose={() => isBusy || onClose()}>
      <p className="muted">
        JSON Lines, a chat a line. Each is what one agent saw, so a new one begins when its context was trimmed or
        restarted. Each reply has weight 1 in exactly one chat; cut and malformed replies never do.
      </p>
      <fieldset className="sample-options" disabled={isBusy}>
        {canPickBest(table) && (
          <label>
            <input
              type="checkbox"
              checked={pick.best !== undefined}
              onChange={({ target }) => setPick({ ...pick, best: target.checked ? 2 : undefined })}
            />
            Only the best
            <input
              type="number"
              aria-label="Episodes a problem"
              min={1}
              defaultValue={2}
              key={String(pick.best === undefined)}
              disabled={pick.best === undefined}
              onChange={({ target }) =>
                setPick({ ...pick, best: Math.max(1, Math.min(1e6, Math.trunc(target.valueAsNumber) || 1)) })
              }
            />
            of each problem
          </label>
        )}
        {heldOut > 0 && (
          <label>
            <input
              type="checkbox"
              checked={pick.includeHeldOut ?? false}
              onChange={({ target }) => setPick({ ...pick, includeHeldOut: target.checked })}
            />
            Include the {plural(heldOut, 'held-out episode')}
          </label>
        )}
        {option('wholeChat', 'The whole chat, whatever had left the context')}
        {option('withoutReasoning', 'Without reasoning')}
        {roles.provisionalScore !== undefined && option('upToBest', 'Only up to the best submission')}
        {roles.teacherShare !== undefined && option('teacherOnly', "Only the teacher's turns as targets")}
        {roles.provisionalScore === undefined && option('toolFields', 'Tool calls as fields, not as text')}
      </fieldset>
      <Preview
        sample={refusal ? undefined : foreseen?.sample}
        meanwhile={
          refusal
            ? 'Nothing can be exported yet.'
            : keys?.length === 0
              ? 'No episode is left to export.'
              : (foreseen?.failure ??
                (foreseen ? 'The episodes tried gave no chat to show.' : 'Reading a few episodes…'))
        }
      />
      <ScanFailures scan={scan} />
      {typeof outcome === 'object' && <TroubleCard trouble={outcome} />}
      {isBusy ? (
        <ScanProgress scan={scan} />
      ) : (
        <div className="group">
          <p className="spacer" role="status">
            {typeof outcome === 'string' ? (
              <strong>{outcome}</strong>
            ) : refusal ? (
              <strong>{refusal}</strong>
            ) : (
              plan && (
                <>
                  It will read {costOf(plan)}
                  {foreseen?.basis
                    ? `, and write roughly ${formatBytes(Number(foreseen.bytes.toPrecision(2)))}`
                    : ''}. {heldOut > 0 && !pick.includeHeldOut && `Left out: ${plural(heldOut, 'held-out episode')}.`}{' '}
                  {partial && 'The dataset is partial.'}
                </>
              )
            )}
          </p>
          <button className="primary" disabled={!isReady} onClick={() => void start()}>
            Export
          </button>
        </div>
      )}
    </Dialog>
  )
}

const PREVIEWED = { messages: 8, characters: 260 }

function Preview({ sample, meanwhile }: { sample: Sample | undefined; meanwhile: string }): ReactNode {
  return (
    <section className="sample-preview" aria-label="Preview" tabIndex={0}>
      <p className="muted">
        {sample
          ? `Preview: episode ${sample.id}, ${sample.agent}, part ${sample.part}, ${plural(sample.messages.length, 'message')}`
          : meanwhile}
      </p>
      {sample?.messages.slice(0, PREVIEWED.messages).map(({ role, weight, content, tool_calls: calls }, index) => {
        const text = content + (calls ? JSON.stringify(calls) : '')
        return (
          <div key={index}>
            <span className={weight ? 'badge good' : 'badge'}>
              {role}, weight {weight}
            </span>
            <span className="mono">
              {text.length > PREVIEWED.characters ? `${text.slice(0, PREVIEWED.characters)}…` : text}
            </span>
          </div>
        )
      })}
    </section>
  )
}
