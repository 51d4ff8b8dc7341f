import { ChevronLeft, ChevronRight, PanelRightClose, PanelRightOpen, Pause, Play } from 'lucide-react'
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react'
import { formatCount, plural } from '../../lib/format.ts'
import { PROMPT, type Outline } from '../../model/outline.ts'
import { useShortcut } from '../../state/shortcuts.ts'
import { IconButton } from '../../ui/icon-button.tsx'
import { useCollapse } from '../../ui/split-panes.tsx'
import type { Reading } from './reading.ts'

const TURN_MS = 1200

export function ReplayControls({ outline, reading }: { outline: Outline; reading: Reading }): ReactNode {
  const { items, only, stepTo } = reading
  const code = useCollapse()
  const [isPlaying, setPlaying] = useState(false)
  const position = items.indexOf(reading.turn ?? PROMPT)
  const [previous, next] = [items[position - 1], items[position + 1]]

  const togglePlay = (): void => {
    if (!isPlaying) stepTo(next ?? items[0])
    setPlaying(!isPlaying)
  }
  const advance = useEffectEvent(() => {
    stepTo(next)
    if (items[position + 2] === undefined) setPlaying(false)
  })
  useEffect(() => {
    const timer = isPlaying ? setInterval(() => advance(), TURN_MS) : undefined
    return () => clearInterval(timer)
  }, [isPlaying])

  useShortcut('nextTurn', () => stepTo(next))
  useShortcut('previousTurn', () => stepTo(previous))
  useShortcut('firstTurn', () => stepTo(items[0]))
  useShortcut('lastTurn', () => stepTo(items.at(-1)))
  useShortcut('play', togglePlay)

  const promptItems = Number(outline.hasPrompt)
  const count = items.length - promptItems
  return (
    <div className="toolbar">
      <span className="group">
        <IconButton
          className="outlined"
          icon={ChevronLeft}
          label="Previous turn"
          disabled={previous === undefined}
          onClick={() => stepTo(previous)}
        />
        <IconButton
          className="outlined"
          icon={isPlaying ? Pause : Play}
          label={isPlaying ? 'Pause' : 'Play'}
          disabled={count === 0}
          onClick={togglePlay}
        />
        <IconButton
          className="outlined"
          icon={ChevronRight}
          label="Next turn"
          disabled={next === undefined}
          onClick={() => stepTo(next)}
        />
      </span>
      <span className="muted number" data-testid="turn-count">
        {reading.turn === undefined
          ? plural(count, 'turn')
          : `turn ${formatCount(position + 1 - promptItems)} of ${formatCount(count)}`}
      </span>
      <span className="spacer" />
      {outline.agents.length > 1 && (
        <select
          aria-label="Agents shown"
          value={only ?? ''}
          onChange={({ target }) => reading.showOnly(target.value === '' ? undefined : Number(target.value))}
        >
          <option value="">All agents</option>
          {outline.agents.map(({ name }, agent) => (
            <option key={agent} value={agent}>
              {name}
            </option>
          ))}
        </select>
      )}
      {code && (
        <IconButton
          icon={code.isCollapsed ? PanelRightOpen : PanelRightClose}
          label={code.isCollapsed ? 'Show the code' : 'Hide the code'}
          onClick={code.toggle}
        />
      )}
    </div>
  )
}
