import { Link2 } from 'lucide-react'
import { memo, type CSSProperties, type ReactNode } from 'react'
import type { OpenRow } from '../../../data/episode/open-row.ts'
import { useTurn } from '../../../data/queries/row-queries.ts'
import { formatCount, formatSeconds, plural } from '../../../lib/format.ts'
import { troubleOf } from '../../../lib/user-error.ts'
import { PROMPT, type Outline } from '../../../model/outline.ts'
import { pointerTo } from '../../../model/position.ts'
import { addressOf } from '../../../state/link-store.ts'
import { CopyButton } from '../../../ui/copy-button.tsx'
import { TroubleCard } from '../../../ui/messages.tsx'
import { seriesColour } from '../../../ui/series.ts'
import { TurnBadges } from './turn-badges.tsx'
import { TurnParts } from './turn-parts.tsx'

interface Props {
  row: OpenRow
  outline: Outline
  turn: number
  /** For the prompt: the one agent whose messages to show. */
  only?: number
  submission?: number
  isCurrent: boolean
  heightMeanwhile: number
}

export const TurnCard = memo(function TurnCard({
  row,
  outline,
  turn,
  only,
  submission,
  isCurrent,
  heightMeanwhile,
}: Props): ReactNode {
  const { data: view, error } = useTurn(row, turn)
  const isPrompt = turn === PROMPT
  const agent = outline.turns.agent[turn]!
  const name = isPrompt ? 'Prompt' : outline.agents[agent]!.name
  const number = outline.turns.number[turn]!
  const figures = [
    view?.tokens !== undefined && plural(view.tokens, 'token'),
    view?.seconds !== undefined && formatSeconds(view.seconds),
  ]
  return (
    <article
      className="turn"
      aria-label={isPrompt ? name : `${name}, turn ${number}`}
      aria-current={isCurrent}
      aria-busy={!view}
      style={
        {
          '--agent': isPrompt ? 'var(--muted)' : seriesColour(agent),
          height: view || error ? undefined : heightMeanwhile,
        } as CSSProperties
      }
    >
      <header>
        <strong>{name}</strong>
        {!isPrompt && (
          <>
            <span className="muted number">turn {formatCount(number)}</span>
            <TurnBadges outline={outline} turn={turn} view={view} submission={submission} />
            <span className="group turn-tools">
              <span className="muted number">{figures.filter(Boolean).join(' · ')}</span>
              <CopyButton
                icon={Link2}
                label="Copy link to this turn"
                text={() => addressOf(pointerTo(outline, turn))}
              />
            </span>
          </>
        )}
      </header>
      {view && <TurnParts row={row} agents={outline.agents} turn={turn} parts={view.parts} only={only} />}
      {error && <TroubleCard trouble={troubleOf(error)} />}
    </article>
  )
})
