import { useEffect, useEffectEvent, useRef, type ReactNode } from 'react'
import type { OpenRow } from '../../../browser/episode/open-row.ts'
import { plural } from '../../../lib/format.ts'
import type { TextRef } from '../../../episode/outline.ts'
import type { Passage } from '../../../episode/passage.ts'
import { CopyButton } from '../../../ui/copy-button.tsx'
import { useHighlights } from '../find/finding.ts'
import { StyledExcerpt } from './styled-excerpt.tsx'
import { useUnfolded } from './unfolding.tsx'
import { WholeText } from './whole-text.tsx'
import './text.css'

interface Props {
  row: OpenRow
  source: TextRef
  passage: Passage
  /** What the copy button calls it. */
  noun: string
  /** The stretch that the model never saw. */
  unseen?: [number, number]
}

/** A long line counts as one, so lines alone could promise little and bring megabytes. */
const LONG_LINE = 400

export function FoldedText({
  row,
  source,
  passage: { head, hiddenLines, hiddenCharacters },
  noun,
  unseen,
}: Props): ReactNode {
  const [isUnfolded, setUnfolded] = useUnfolded(source)
  const element = useRef<HTMLDivElement>(null)
  const highlights = useHighlights('part' in source ? source.turn : undefined, 'part' in source ? source.part : 0)
  const overlays = { highlights, unseen }
  const hiddenMatchAt = highlights.find(({ isCurrent, end }) => isCurrent && end > head.text.length)?.start
  const unfold = useEffectEvent(() => setUnfolded(true))
  useEffect(() => {
    if (hiddenMatchAt !== undefined) unfold()
  }, [hiddenMatchAt])
  const opening = <StyledExcerpt excerpt={head} overlays={overlays} />
  const rest =
    hiddenCharacters > hiddenLines * LONG_LINE
      ? plural(hiddenCharacters, 'more character')
      : plural(hiddenLines, 'more line')
  const fold = (): void => {
    setUnfolded(false)
    requestAnimationFrame(() => element.current?.scrollIntoView({ block: 'nearest' }))
  }
  return (
    <div ref={element} className="folded-text">
      {isUnfolded ? (
        <WholeText row={row} source={source} overlays={overlays} meanwhile={opening} />
      ) : (
        <span className="text">{opening}</span>
      )}
      {hiddenCharacters > 0 && (
        <>
          {!isUnfolded && <span className="muted">… </span>}
          <button className="link" aria-expanded={isUnfolded} onClick={isUnfolded ? fold : () => setUnfolded(true)}>
            {isUnfolded ? 'show less' : `show ${rest}`}
          </button>
        </>
      )}
      <CopyButton
        className="copy-text"
        label={`Copy ${noun}`}
        text={() => row.ask((session) => session.source(source))}
      />
    </div>
  )
}
