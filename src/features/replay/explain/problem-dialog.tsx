import { lazy, Suspense, type ReactNode } from 'react'
import type { OpenRow } from '../../../browser/episode/open-row.ts'
import { useStatement } from '../../../browser/queries/row-queries.ts'
import { Boundary } from '../../../ui/boundary.tsx'
import { Dialog } from '../../../ui/dialog.tsx'
import { Waiting } from '../../../ui/messages.tsx'

const Markdown = lazy(() => import('../../../ui/markdown.tsx'))

export function ProblemDialog({ row, onClose }: { row: OpenRow; onClose(): void }): ReactNode {
  const statement = useStatement(row).data
  return (
    <Dialog title="The problem" isWide onClose={onClose}>
      <Boundary>
        <Suspense fallback={<Waiting>Typesetting…</Waiting>}>
          {statement && <Markdown text={statement.text} />}
        </Suspense>
      </Boundary>
      {statement?.isShortened && (
        <p className="muted">This is only its start. The prompt, at the top of the replay, has all of it.</p>
      )}
    </Dialog>
  )
}
