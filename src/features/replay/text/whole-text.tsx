import { useVirtualizer } from '@tanstack/react-virtual'
import { useRef, type ReactNode } from 'react'
import type { OpenRow } from '../../../data/episode/open-row.ts'
import { useBounds, useExcerpt } from '../../../data/queries/row-queries.ts'
import type { TextRef } from '../../../model/outline.ts'
import { StyledExcerpt } from './styled-excerpt.tsx'

interface TextProps {
  row: OpenRow
  source: TextRef
}

/** A text of more chunks than this gets a scroller of its own, which lays out only what is in view. */
const MOST_INLINE_CHUNKS = 8
const CHUNK_HEIGHT_GUESS = 1200

export function WholeText({ row, source, meanwhile }: TextProps & { meanwhile: ReactNode }): ReactNode {
  const bounds = useBounds(row, source).data
  if (bounds && bounds.length - 1 > MOST_INLINE_CHUNKS)
    return <ScrollingText row={row} source={source} bounds={bounds} />
  return (
    <div className="text">
      {bounds ? <Chunk row={row} source={source} start={0} end={bounds.at(-1)!} meanwhile={meanwhile} /> : meanwhile}
    </div>
  )
}

function Chunk({
  row,
  source,
  start,
  end,
  meanwhile,
}: TextProps & { start: number; end: number; meanwhile: ReactNode }): ReactNode {
  const excerpt = useExcerpt(row, source, start, end).data
  return excerpt ? <StyledExcerpt excerpt={excerpt} /> : meanwhile
}

function ScrollingText({ row, source, bounds }: TextProps & { bounds: number[] }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null)
  const virtualizer = useVirtualizer({
    count: bounds.length - 1,
    getScrollElement: () => scroller.current,
    estimateSize: () => CHUNK_HEIGHT_GUESS,
  })
  return (
    <div ref={scroller} className="text scrolling-text" tabIndex={0} data-keys="ArrowUp ArrowDown Home End">
      <div style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => (
          <div key={index} ref={virtualizer.measureElement} data-index={index} style={{ top: start }}>
            <Chunk
              row={row}
              source={source}
              start={bounds[index]!}
              end={bounds[index + 1]!}
              meanwhile={<div style={{ height: size }} />}
            />
          </div>
        ))}
      </div>
    </div>
  )
}
