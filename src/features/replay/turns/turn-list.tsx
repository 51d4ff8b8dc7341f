import { useVirtualizer } from '@tanstack/react-virtual'
import { useCallback, useMemo, useRef, type ReactNode } from 'react'
import type { OpenRow } from '../../../data/episode/open-row.ts'
import { PROMPT, type Outline } from '../../../model/outline.ts'
import { Empty } from '../../../ui/messages.tsx'
import type { Reading } from '../reading.ts'
import { useScrollLink } from './scroll-link.ts'
import { TurnCard } from './turn-card.tsx'
import './turns.css'

interface Props {
  row: OpenRow
  outline: Outline
  reading: Reading
}

const CARD_PX = 44
const LINE_PX = 18
const PROMPT_LINES = 16

export function TurnList({ row, outline, reading }: Props): ReactNode {
  const { items } = reading
  const scroller = useRef<HTMLDivElement>(null)
  const estimate = (turn: number): number => CARD_PX + LINE_PX * (outline.turns.lines[turn] ?? PROMPT_LINES)
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => items[index]!, [items]),
    estimateSize: (index) => estimate(items[index]!),
    overscan: 3,
  })
  const current = reading.turn ?? PROMPT
  useScrollLink(scroller, virtualizer, {
    index: Math.max(0, items.indexOf(current)),
    seek: reading.seek,
    onRead: (index) => reading.arriveAt(items[index]!),
  })
  const submissionOfTurn = useMemo(
    () => new Map(outline.submissions.map(({ turn }, index) => [turn, index])),
    [outline],
  )

  if (items.length === 0) return <Empty title="This episode has no turns." />
  return (
    <div ref={scroller} className="turn-list" role="feed" aria-label="Turns" tabIndex={0} data-keys="ArrowUp ArrowDown">
      <div style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const turn = items[index]!
          return (
            <div
              key={turn}
              ref={virtualizer.measureElement}
              data-index={index}
              style={{ top: start }}
              onPointerDown={({ target }) =>
                turn !== current && !(target as Element).closest('a') && reading.arriveAt(turn)
              }
            >
              <TurnCard
                row={row}
                outline={outline}
                turn={turn}
                only={turn === PROMPT ? reading.only : undefined}
                submission={submissionOfTurn.get(turn)}
                isCurrent={turn === reading.turn}
                heightMeanwhile={size}
              />
            </div>
          )
        })}
      </div>
    </div>
  )
}
