import clsx from 'clsx'
import { useMemo, type ReactNode } from 'react'
import { useAssignedScore } from '../../../browser/queries/assigned-score.ts'
import { formatCount, formatScore } from '../../../lib/format.ts'
import { passedOver } from '../../../episode/history.ts'
import { markBit, type Outline } from '../../../episode/outline.ts'
import { pointerTo } from '../../../episode/position.ts'
import { LinkTo } from '../../../state/link-to.tsx'
import { Popover } from '../../../ui/popover.tsx'
import { SubmissionLink } from '../submission-link.tsx'
import { ScoreStory } from './score-story.tsx'

export function EpisodeFacts({ outline, rowKey }: { outline: Outline; rowKey: number }): ReactNode {
  const { id, counted, submissions, scoring, verdict } = outline
  const facts = outline.facts.filter((fact) => !`Problem ${id}`.startsWith(`${fact}__`))
  const score = useAssignedScore(rowKey, outline.score)
  const better = useMemo(() => passedOver(outline), [outline])
  const takeover = outline.turns.marks.findIndex((bits) => Boolean(bits & markBit('takeover')))
  return (
    <>
      {facts.length > 0 && (
        <span className="clipped" title={facts.join(' · ')}>
          {facts.join(' · ')}
        </span>
      )}
      {(score !== undefined || verdict) && (
        <span className="group score-source">
          {verdict?.isRunning && (
            <span className="badge accent" title="It has no result yet.">
              running
            </span>
          )}
          {verdict?.passed !== undefined && (
            <span className={clsx('badge', verdict.passed ? 'good' : 'bad')}>
              {verdict.passed ? 'passed' : 'failed'}
            </span>
          )}
          {score !== undefined && (
            <span
              className={clsx('badge number', score !== null && score > 0 && verdict?.passed === undefined && 'good')}
            >
              score {score === null ? 'missing' : formatScore(score)}
              {outline.scoreNote && score !== null && score === outline.score && ` (${outline.scoreNote})`}
            </span>
          )}
          {verdict?.details.map((detail) => (
            <span key={detail} className="badge clipped detail" title={detail}>
              {detail}
            </span>
          ))}
          {takeover >= 0 && (
            <LinkTo change={pointerTo(outline, takeover)}>takeover in turn {formatCount(takeover + 1)}</LinkTo>
          )}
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
