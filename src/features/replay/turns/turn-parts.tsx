import clsx from 'clsx'
import type { ReactNode } from 'react'
import type { OpenRow } from '../../../browser/episode/open-row.ts'
import { plural } from '../../../lib/format.ts'
import type { Agent } from '../../../episode/episode.ts'
import type { PartView } from '../../../episode/outline.ts'
import { FoldedText } from '../text/folded-text.tsx'
import { Images } from '../text/images.tsx'

interface Props {
  row: OpenRow
  agents: Agent[]
  turn: number
  parts: PartView[]
  only?: number
}

export function TurnParts({ row, agents, turn, parts, only }: Props): ReactNode {
  return parts.map(({ kind, passage, agent, tool, label, images, error, unseen, shownUnseen, isStoredShort }, part) => {
    const isForAnother = only !== undefined && agent !== undefined && agent !== only
    const isSilent = passage.head.text === '' && passage.hiddenCharacters === 0
    if (isForAnother || (isSilent && kind === 'output' && !error && !images)) return null
    const speaker =
      kind === 'system' || kind === 'user'
        ? (label ?? kind) + (agent === undefined ? '' : `, to ${agents[agent]?.name}`)
        : (tool ?? label)
    return (
      <div key={part} className={clsx('part', kind, kind === 'command' && !tool && 'shell')} data-kind={kind}>
        {speaker && <p className="part-label">{speaker}</p>}
        {!isSilent && (
          <FoldedText
            row={row}
            source={{ turn, part }}
            passage={passage}
            unseen={shownUnseen}
            noun={`the ${kind === 'system' || kind === 'user' ? 'message' : kind}`}
          />
        )}
        {images && <Images sources={images} />}
        {unseen && (
          <p className="part-note">
            The model never saw the middle {plural(unseen[1] - unseen[0], 'character')}, hatched when unfolded.
            {isStoredShort && ' The record stops at its size limit, so the end that the model saw may lie beyond it.'}
          </p>
        )}
        {error && <p className="part-error text">{error}</p>}
      </div>
    )
  })
}
