import { CaseSensitive, ChevronDown, ChevronUp, Regex } from 'lucide-react'
import { useRef, type KeyboardEvent, type ReactNode } from 'react'
import { formatCount } from '../../../lib/format.ts'
import { FIELDS } from '../../../model/find.ts'
import { useShortcut } from '../../../state/shortcuts.ts'
import { IconButton } from '../../../ui/icon-button.tsx'
import type { Finding } from './finding.ts'

export function FindBar({ finding }: { finding: Finding }): ReactNode {
  const { query, found, trouble, isRunning, setQuery, step } = finding
  const input = useRef<HTMLInputElement>(null)
  useShortcut('find', () => input.current!.select())
  const onKeyDown = (event: KeyboardEvent<HTMLInputElement>): void => {
    if (event.key === 'Enter') step(event.shiftKey ? -1 : 1)
    if (event.key !== 'Escape') return
    setQuery({ text: '' })
    event.currentTarget.closest('section')?.querySelector<HTMLElement>('.turn-list')?.focus({ preventScroll: true })
  }
  const { count = 0, isCapped } = found?.matches ?? {}
  return (
    <>
      <div className="find-bar" role="search">
        <input
          ref={input}
          aria-label="Find in this episode"
          placeholder="Find (Ctrl+F)"
          spellCheck={false}
          value={query.text}
          onFocus={() => finding.prepare(query.isRegex)}
          onChange={({ target }) => setQuery({ text: target.value })}
          onKeyDown={onKeyDown}
        />
        {isRunning && query.isRegex ? (
          <button className="link waiting" onClick={finding.cancel}>
            Cancel
          </button>
        ) : (
          <span className="muted number" role="status" data-testid="match-count" aria-busy={isRunning}>
            {found &&
              (count === 0
                ? 'no match'
                : `${formatCount(found.current + 1)} of ${formatCount(count)}${isCapped ? '+' : ''}`)}
          </span>
        )}
        {count > 0 && (
          <>
            <IconButton icon={ChevronUp} label="Previous match" onClick={() => step(-1)} />
            <IconButton icon={ChevronDown} label="Next match" onClick={() => step(1)} />
          </>
        )}
        <IconButton
          icon={CaseSensitive}
          label="Match case"
          aria-pressed={query.matchesCase}
          onClick={() => setQuery({ matchesCase: !query.matchesCase })}
        />
        <IconButton
          icon={Regex}
          label="Regex"
          aria-pressed={query.isRegex}
          onClick={() => {
            finding.prepare(!query.isRegex)
            setQuery({ isRegex: !query.isRegex })
          }}
        />
        <select
          aria-label="Field to find in"
          value={query.field ?? ''}
          onChange={({ target }) => setQuery({ field: FIELDS.find((field) => field === target.value) })}
        >
          <option value="">all fields</option>
          {FIELDS.map((field) => (
            <option key={field}>{field}</option>
          ))}
        </select>
      </div>
      {trouble && (
        <p className="find-trouble" role="alert">
          {trouble.message} {trouble.remedy}
        </p>
      )}
    </>
  )
}
