import type { ReactNode } from 'react'
import type { OpenRow } from '../../../browser/episode/open-row.ts'
import { useCode } from '../../../browser/queries/row-queries.ts'
import { previousSubmission } from '../../../episode/history.ts'
import type { Outline } from '../../../episode/outline.ts'
import { amend } from '../../../state/link-store.ts'
import { useShortcut } from '../../../state/shortcuts.ts'
import { DiffView } from '../../../ui/code/diff-view.tsx'
import { EditorArea } from '../../../ui/code/editor-area.tsx'
import { Empty } from '../../../ui/messages.tsx'
import type { Link } from '../../../url/link.ts'

export function baseOfDiff(outline: Outline, submission: number, diff: Link['diff']): number | undefined {
  if (diff === 'previous') return previousSubmission(outline, submission)
  if (diff === 'best') return outline.counted
  return diff !== undefined && diff <= outline.submissions.length ? diff - 1 : undefined
}

export function DiffChooser({
  outline,
  submission,
  diff,
}: {
  outline: Outline
  submission: number
  diff: Link['diff']
}): ReactNode {
  const count = outline.submissions.length
  useShortcut('diff', () => amend({ diff: diff === undefined ? 'previous' : undefined }))
  if (count < 2) return null
  const previous = previousSubmission(outline, submission)
  const choices: Record<string, Link['diff']> = {
    previous: 'previous',
    best: 'best',
    number: (previous ?? submission) + 1,
  }
  return (
    <span className="group">
      <select
        aria-label="Code or diff"
        value={typeof diff === 'number' ? 'number' : (diff ?? 'code')}
        onChange={({ target }) => amend({ diff: choices[target.value] })}
      >
        <option value="code">Code</option>
        <option value="previous">Diff: previous{previous === undefined ? ' (none)' : ` (${previous + 1})`}</option>
        {outline.counted !== undefined && <option value="best">Diff: best ({outline.counted + 1})</option>}
        <option value="number">Diff: number…</option>
      </select>
      {typeof diff === 'number' && (
        <input
          type="number"
          className="diff-number"
          aria-label="Submission to compare with"
          min={1}
          max={count}
          defaultValue={diff}
          onChange={({ target }) =>
            target.value !== '' && target.validity.valid && amend({ diff: target.valueAsNumber })
          }
        />
      )}
    </span>
  )
}

interface Program {
  row: OpenRow
  submission: number
}

export function ProgramDiff({ before, after, file }: { before: Program; after: Program; file: string }): ReactNode {
  const older = useCode(before.row, before.submission).data
  const newer = useCode(after.row, after.submission).data
  if (older === undefined || newer === undefined) return null
  if (older === null || newer === null) return <Empty title="The code of one of the two submissions is missing." />
  return (
    <>
      {older === newer && <p className="context-note">The two programs are identical.</p>}
      <EditorArea>
        <DiffView before={older} after={newer} file={file} />
      </EditorArea>
    </>
  )
}
