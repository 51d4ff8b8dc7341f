import { Download, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { OpenRow } from '../../../browser/episode/open-row.ts'
import { useDocument } from '../../../browser/queries/row-queries.ts'
import { codePart } from '../../../episode/find.ts'
import type { Outline } from '../../../episode/outline.ts'
import { amend, useLink } from '../../../state/link-store.ts'
import { CodeView } from '../../../ui/code/code-view.tsx'
import { EditorArea } from '../../../ui/code/editor-area.tsx'
import { CopyButton } from '../../../ui/copy-button.tsx'
import { download } from '../../../ui/download.ts'
import { IconButton } from '../../../ui/icon-button.tsx'
import { useHighlights } from '../find/finding.ts'
import './code.css'

const CLOSED = 'none'

/** The document that the link names, or else the one that opens with the episode; -1 for none. */
export function useShownDocument({ documents }: Outline): number {
  const named = useLink((link) => link.doc)
  const index = documents.findIndex(({ file }) => file === named)
  return index >= 0 || named === CLOSED ? index : documents.findIndex(({ isKey }) => isKey)
}

export function DocumentPane({ row, outline, index }: { row: OpenRow; outline: Outline; index: number }): ReactNode {
  const { documents, submissions, turns, id } = outline
  const { name, file, isKey } = documents[index]!
  // A log of a failure says why in its last lines.
  const startsAtEnd = isKey && file.endsWith('.txt')
  const text = useDocument(row, index).data
  const highlights = useHighlights(turns.count, codePart(submissions.length + index))
  return (
    <section className="pane" aria-label={name}>
      <div className="toolbar code-toolbar">
        {documents.map((document) => (
          <button
            key={document.file}
            className="quiet"
            aria-pressed={document.file === file}
            onClick={() => amend({ doc: document.file })}
          >
            {document.name}
          </button>
        ))}
        <span className="group code-tools">
          <CopyButton label={`Copy ${file}`} text={() => text ?? ''} />
          <IconButton
            icon={Download}
            label={`Download ${file}`}
            onClick={() => download(`${id}-${file}`, new Blob([text ?? '']))}
          />
          <IconButton icon={X} label={`Close ${file}`} onClick={() => amend({ doc: CLOSED })} />
        </span>
      </div>
      {text !== undefined && (
        <EditorArea>
          <CodeView
            key={file}
            code={text}
            file={file}
            label={name}
            wraps
            startsAtEnd={startsAtEnd}
            highlights={highlights}
          />
        </EditorArea>
      )}
    </section>
  )
}
