import { Braces, Link2 } from 'lucide-react'
import { memo, use, type CSSProperties, type ReactNode } from 'react'
import type { OpenRow } from '../../../browser/episode/open-row.ts'
import { useRawTurn, useTurn } from '../../../browser/queries/row-queries.ts'
import { formatCount, formatSeconds, plural } from '../../../lib/format.ts'
import { troubleOf } from '../../../lib/user-error.ts'
import { laneAt, marksAt, PROMPT, type Outline } from '../../../episode/outline.ts'
import { addressOf } from '../../../state/link-store.ts'
import { CopyButton } from '../../../ui/copy-button.tsx'
import { IconButton } from '../../../ui/icon-button.tsx'
import { TroubleCard } from '../../../ui/messages.tsx'
import { seriesColour } from '../../../ui/series.ts'
import { LabelLine, TurnLabelButton } from '../labelling/label-parts.tsx'
import { linkToTurn, SideContext } from '../side.ts'
import { FoldedText } from '../text/folded-text.tsx'
import { useUnfolded } from '../text/unfolding.tsx'
import { TurnBadges } from './turn-badges.tsx'
import { TurnParts } from './turn-parts.tsx'

interface Props {
  row: OpenRow
  outline: Outline
  turn: number
  /** For the prompt: the one agent whose messages to show. */
  only?: number
  submission?: number
  repeatOf?: number
  isCurrent: boolean
  heightMeanwhile: number
}

export const TurnCard = memo(function TurnCard({
  row,
  outline,
  turn,
  only,
  submission,
  repeatOf,
  isCurrent,
  heightMeanwhile,
}: Props): ReactNode {
  const side = use(SideContext)
  const { data: view, error } = useTurn(row, turn)
  const [showsRaw, setShowsRaw] = useUnfolded(['raw', turn])
  const { turns, agents } = outline
  const isPrompt = turn === PROMPT
  const name = isPrompt ? 'Prompt' : laneAt(outline, turn).name
  const figures = [
    turns.tokens[turn]! >= 0 && plural(turns.tokens[turn]!, 'token'),
    view?.seconds !== undefined && formatSeconds(view.seconds),
  ]
  const [firstGone, lastGone] = view?.leftContext ?? []
  return (
    <div className="turn-slot" style={{ height: view || error ? undefined : heightMeanwhile }}>
      {lastGone !== undefined && (
        <p className="context-note">
          {name}: {firstGone === lastGone ? `turn ${lastGone} has` : `turns ${firstGone}–${lastGone} have`} left the
          context
        </p>
      )}
      <article
        className="turn"
        aria-label={isPrompt ? name : `${name}, turn ${turns.number[turn]}`}
        aria-current={isCurrent}
        aria-busy={!view}
        style={{ '--agent': isPrompt ? 'var(--muted)' : seriesColour(laneAt(outline, turn).series) } as CSSProperties}
      >
        <header>
          <strong>{name}</strong>
          {!isPrompt && (
            <>
              <span className="muted number">turn {formatCount(turns.number[turn]!)}</span>
              <TurnBadges outline={outline} turn={turn} view={view} submission={submission} repeatOf={repeatOf} />
              <span className="group turn-tools">
                <span
                  className="muted number"
                  title={
                    turns.promptTokens[turn]! >= 0
                      ? `Its prompt had ${plural(turns.promptTokens[turn]!, 'token')}`
                      : undefined
                  }
                >
                  {figures.filter(Boolean).join(' · ')}
                </span>
                <TurnLabelButton turn={turn} />
                <IconButton
                  icon={Braces}
                  label="Raw turn"
                  aria-pressed={showsRaw}
                  onClick={() => setShowsRaw(!showsRaw)}
                />
                <CopyButton
                  icon={Link2}
                  label="Copy link to this turn"
                  text={() => addressOf(linkToTurn(side, outline, turn))}
                />
              </span>
            </>
          )}
        </header>
        {!isPrompt && <LabelLine turn={turn} />}
        {showsRaw && <RawTurn row={row} turn={turn} />}
        {view && <TurnParts row={row} agents={agents} turn={turn} parts={view.parts} only={only} />}
        {error && <TroubleCard trouble={troubleOf(error)} />}
      </article>
      {marksAt(outline, turn).includes('restart') && (
        <p className="context-note">{name}: the chat restarts here, empty. The files stay.</p>
      )}
    </div>
  )
})

function RawTurn({ row, turn }: { row: OpenRow; turn: number }): ReactNode {
  const passage = useRawTurn(row, turn).data
  return (
    <div className="part raw" data-kind="raw">
      {passage && <FoldedText row={row} source={{ rawTurn: turn }} passage={passage} noun="the raw turn" />}
    </div>
  )
}
