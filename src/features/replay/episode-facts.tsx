import clsx from 'clsx'
import type { ReactNode } from 'react'
import { formatScore } from '../../lib/format.ts'
import type { Outline } from '../../model/outline.ts'
import { SubmissionLink } from './submission-link.tsx'

export function EpisodeFacts({ outline: { facts, score, counted } }: { outline: Outline }): ReactNode {
  return (
    <>
      {facts.length > 0 && (
        <span className="clipped" title={facts.join(' · ')}>
          {facts.join(' · ')}
        </span>
      )}
      {score !== undefined && (
        <span className="group score-source">
          <span className={clsx('badge number', score !== null && score > 0 && 'good')}>
            score {score === null ? 'missing' : formatScore(score)}
          </span>
          {counted !== undefined && (
            <span className="muted">
              from <SubmissionLink submission={counted} />
            </span>
          )}
        </span>
      )}
    </>
  )
}
