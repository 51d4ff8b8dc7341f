import { ArrowLeftRight } from 'lucide-react'
import { lazy, Suspense, useState, type ReactNode } from 'react'
import type { OpenRow } from '../../../browser/episode/open-row.ts'
import { useOpenRow, useVersusRow, type RowState } from '../../../browser/episode/row-store.ts'
import { formatScore } from '../../../lib/format.ts'
import type { Outline } from '../../../episode/outline.ts'
import { navigate, useLink } from '../../../state/link-store.ts'
import { useShortcut } from '../../../state/shortcuts.ts'
import { IconButton } from '../../../ui/icon-button.tsx'
import { Empty, Notice, TroubleCard, Waiting } from '../../../ui/messages.tsx'
import { NO_TURN, NO_VERSUS } from '../../../url/link.ts'
import { ProgramDiff } from '../code/diff.tsx'
import { DetailHeader } from '../detail-header.tsx'
import { useReading } from '../reading.ts'
import { ReplayControls } from '../replay-controls.tsx'
import { SideContext, type Side } from '../side.ts'
import { Unfolding } from '../text/unfolding.tsx'
import { TurnList } from '../turns/turn-list.tsx'
import { SIDE_COLOURS } from './side-colours.ts'

const ScoreCurves = lazy(() => import('./score-curves.tsx'))
const SIDES: Side[] = ['main', 'versus']

/** Two episodes side by side. */
export function VersusView(): ReactNode {
  const states = [useOpenRow(), useVersusRow()] as const
  const [left, right] = states
  const showsDiff = useLink((link) => link.diff === 'best')
  const [active, setActive] = useState<Side>('main')
  const close = (): void => navigate({ ...NO_VERSUS, diff: undefined })
  useShortcut('closeEpisode', close)
  const outlines = states.flatMap(({ outline }) => outline ?? [])
  const hasPrograms = outlines.some(({ counted }) => counted !== undefined)
  const swap = (): void =>
    navigate({ ...NO_TURN, episode: right.id, place: right.place, versus: left.id, versusPlace: left.place })

  return (
    <section className="pane" aria-label="Side by side">
      <DetailHeader
        title={undefined}
        onClose={close}
        actions={<IconButton icon={ArrowLeftRight} label="Swap the sides" onClick={swap} />}
      >
        <strong>Side by side</strong>
        {hasPrograms && (
          <span className="group">
            <button className="quiet" aria-pressed={!showsDiff} onClick={() => navigate({ diff: undefined })}>
              Replays
            </button>
            <button className="quiet" aria-pressed={showsDiff} onClick={() => navigate({ diff: 'best' })}>
              Best programs
            </button>
          </span>
        )}
      </DetailHeader>
      {hasPrograms && outlines.length === 2 && (
        <Suspense>
          <ScoreCurves outlines={outlines} />
        </Suspense>
      )}
      <div className="sides titles">
        {states.map(({ id, outline }, index) => (
          <div key={index} className="toolbar" style={{ boxShadow: `inset 0 2px ${SIDE_COLOURS[index]}` }}>
            <h2 className="mono clipped" style={{ color: SIDE_COLOURS[index] }}>
              {id}
            </h2>
            {outline?.score !== undefined && <span className="badge number">score {formatScore(outline.score)}</span>}
            <span className="muted clipped">{outline?.facts.join(' · ')}</span>
          </div>
        ))}
      </div>
      {showsDiff && left.outline && right.outline ? (
        <BestPrograms left={left} right={right} />
      ) : (
        <div className="sides">
          {states.map(({ row, outline, trouble }, index) => (
            <section
              key={row?.job ?? -index}
              className="pane"
              aria-label={index ? 'Second episode' : 'First episode'}
              onPointerDown={() => setActive(SIDES[index]!)}
              onFocus={() => setActive(SIDES[index]!)}
            >
              {trouble ? (
                <div className="centred">
                  <TroubleCard trouble={trouble} />
                </div>
              ) : row && outline ? (
                <SideContext value={SIDES[index]!}>
                  <SideReplay row={row} outline={outline} hasKeys={active === SIDES[index]} />
                </SideContext>
              ) : (
                <Waiting>Reading the episode…</Waiting>
              )}
            </section>
          ))}
        </div>
      )}
    </section>
  )
}

function SideReplay({ row, outline, hasKeys }: { row: OpenRow; outline: Outline; hasKeys: boolean }): ReactNode {
  const reading = useReading(outline)
  return (
    <Unfolding>
      {[...outline.warnings, reading.fault].map((warning) => warning && <Notice key={warning}>{warning}</Notice>)}
      <div className="toolbar">
        <ReplayControls outline={outline} reading={reading} hasKeys={hasKeys} />
      </div>
      <TurnList row={row} outline={outline} reading={reading} />
    </Unfolding>
  )
}

function BestPrograms({ left, right }: { left: RowState; right: RowState }): ReactNode {
  const [before, after] = [left.outline!.counted, right.outline!.counted]
  if (before === undefined || after === undefined)
    return <Empty title={`${before === undefined ? left.id : right.id} submitted no program.`} />
  return (
    <ProgramDiff
      before={{ row: left.row!, submission: before }}
      after={{ row: right.row!, submission: after }}
      file={right.outline!.submissions[after]!.file}
    />
  )
}
