import clsx from 'clsx'
import { useMemo, type ReactNode } from 'react'
import { formatScore } from '../../../lib/format.ts'
import { passedOver } from '../../../model/history.ts'
import type { Outline } from '../../../model/outline.ts'
import { Popover } from '../../../ui/popover.tsx'
import { SubmissionLink } from '../submission-link.tsx'
import { ScoreStory } from './score-story.tsx'

export function EpisodeFacts({ outline }: { outline: Outline }): ReactNode {
  const { facts, score, counted, submissions, scoring } = outline
  const better = useMemo(() => passedOver(outline), [outline])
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
              {better && (
                <>
                  {' · '}
                  <SubmissionLink submission={better.submission}>
                    best final {formatScore(submissions[better.submission]!.final)}
                  </SubmissionLink>{' '}
                  was not picked
                </>
              )}
            </span>
          )}
          {scoring?.caveat && (
            <span className="badge warn" title={scoring.caveat}>
              nothing held out
            </span>
          )}
          {scoring && (
            <Popover label="The score, explained" trigger={<button className="link">Why?</button>}>
              {(close) => <ScoreStory outline={outline} onFollow={close} />}
            </Popover>
          )}
        </span>
      )}
    </>
  )
}
