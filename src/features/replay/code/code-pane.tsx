import clsx from 'clsx'
import { ChevronLeft, ChevronRight } from 'lucide-react'
import { Suspense, type ReactNode } from 'react'
import type { OpenRow } from '../../../data/episode/open-row.ts'
import { useCode } from '../../../data/queries/row-queries.ts'
import { formatCount, formatScore } from '../../../lib/format.ts'
import type { Outline } from '../../../model/outline.ts'
import { amend } from '../../../state/link-store.ts'
import { NO_TURN } from '../../../url/link.ts'
import { Boundary } from '../../../ui/boundary.tsx'
import { CodeView } from '../../../ui/code/code-view.tsx'
import { IconButton } from '../../../ui/icon-button.tsx'
import { Empty, Waiting } from '../../../ui/messages.tsx'
import type { Reading } from '../reading.ts'
import './code.css'

interface Props {
  row: OpenRow
  outline: Outline
  submission: number
  reading: Reading
}

export function CodePane({ row, outline, submission, reading }: Props): ReactNode {
  const { submissions, agents, turns, counted } = outline
  const { file, status, failed, provisional, final, turn, agent } = submissions[submission]!
  const code = useCode(row, submission).data
  const goTo = (index: number): void => amend({ ...NO_TURN, sub: index + 1 })
  const isAhead = turn !== undefined && reading.turn !== undefined && turn > reading.turn
  return (
    <section className="pane" aria-label="Submission">
      <div className="toolbar">
        <strong className="clipped">{file}</strong>
        <span className="group stepper">
          <IconButton
            icon={ChevronLeft}
            label="Previous submission"
            disabled={submission === 0}
            onClick={() => goTo(submission - 1)}
          />
          <span className="number" data-testid="submission-count">
            {formatCount(submission + 1)} of {formatCount(submissions.length)}
          </span>
          <IconButton
            icon={ChevronRight}
            label="Next submission"
            disabled={submission === submissions.length - 1}
            onClick={() => goTo(submission + 1)}
          />
        </span>
        {turn !== undefined && (
          <button
            className="link submission-turn"
            title="Go to the turn that submitted this"
            onClick={() => reading.jumpTo(turn, submission)}
          >
            {isAhead && 'later, in '}
            {agents.length > 1 && `${agents[agent!]!.name}, `}turn {formatCount(turns.number[turn]!)}
          </button>
        )}
      </div>
      <div className="toolbar verdict">
        {status && <span className={clsx('badge', failed && 'bad')}>{status}</span>}
        <span className="number" title="The score that the agent was shown">
          <span className="muted">provisional</span> <strong>{formatScore(provisional)}</strong>
        </span>
        <span className="number" title="The score on the tests that the agent never saw">
          <span className="muted">final</span> <strong>{formatScore(final)}</strong>
        </span>
        {submission === counted && <span className="badge good">counted</span>}
      </div>
      {code === null && <Empty title="The episode doesn't hold this submission's code." />}
      {typeof code === 'string' && (
        <Boundary>
          <Suspense fallback={<Waiting>Loading the editor…</Waiting>}>
            <CodeView code={code} file={file} />
          </Suspense>
        </Boundary>
      )}
    </section>
  )
}
