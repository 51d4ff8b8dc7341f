import { Star, X } from 'lucide-react'
import { useEffect, useEffectEvent, useId, useRef, useState, type KeyboardEvent, type ReactNode } from 'react'
import { useStore } from 'zustand'
import { mergeNotes } from '../../../analysis/labels/label.ts'
import { currentSession } from '../../../browser/dataset/current-dataset.ts'
import { laneAt, PROMPT, type Outline } from '../../../episode/outline.ts'
import { LinkTo } from '../../../state/link-to.tsx'
import { Dialog } from '../../../ui/dialog.tsx'
import type { Labelling } from './labelling.ts'

interface Props {
  outline: Outline
  turn: number
  labelling: Labelling
  onClose(): void
}

const SAVE_DELAY_MS = 400

export function LabelEditor({ outline, turn, labelling: { labels, marksOn, edit }, onClose }: Props): ReactNode {
  const marks = marksOn(turn)
  const own = useStore(currentSession().labels.store, (state) => state.own)
  const listId = useId()
  const [tag, setTag] = useState('')
  const [note, setNote] = useState(marks.note)
  const savedNote = useRef(marks.note)

  const saveNote = (): void => {
    const [before, after] = [savedNote.current, note.trim()]
    if (before === after) return
    savedNote.current = after
    // What another tab wrote meanwhile is kept.
    const unseen = (stored: string): string =>
      stored
        .split('\n\n')
        .filter((paragraph) => !before.split('\n\n').includes(paragraph))
        .join('\n\n')
    edit(turn, (stored) => ({ note: mergeNotes(after, unseen(stored.note)) }))
  }
  const onPause = useEffectEvent(saveNote)
  useEffect(() => {
    const timer = setTimeout(() => onPause(), SAVE_DELAY_MS)
    return () => clearTimeout(timer)
  }, [note])
  const addTags = (): void => {
    const added = tag
      .split(',')
      .map((one) => one.trim())
      .filter(Boolean)
    if (added.length > 0) edit(turn, ({ tags }) => ({ tags: [...new Set([...tags, ...added])] }))
    setTag('')
  }
  const close = (): void => {
    addTags()
    saveNote()
    onClose()
  }
  const onTagKey = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.nativeEvent.isComposing) return
    event.preventDefault()
    if (tag.trim()) addTags()
    else close()
  }
  const onTurns =
    turn === PROMPT ? labels.filter((label) => label.turn !== undefined).toSorted((a, b) => a.turn! - b.turn!) : []

  return (
    <Dialog
      title={
        turn === PROMPT
          ? 'Label the episode'
          : `Label ${laneAt(outline, turn).name}, turn ${outline.turns.number[turn]}`
      }
      onClose={close}
    >
      <div className="label-tags">
        <button aria-pressed={marks.star} onClick={() => edit(turn, () => ({ star: !marks.star }))}>
          <Star className={marks.star ? 'starred' : undefined} /> Star
        </button>
        {marks.tags.map((one) => (
          <button
            key={one}
            className="badge accent"
            aria-label={`Remove the tag ${one}`}
            onClick={() => edit(turn, ({ tags }) => ({ tags: tags.filter((other) => other !== one) }))}
          >
            {one} <X />
          </button>
        ))}
        <input
          aria-label="Add a tag"
          placeholder="Add a tag"
          autoFocus
          list={listId}
          value={tag}
          onChange={({ target }) => setTag(target.value)}
          onKeyDown={onTagKey}
        />
        <datalist id={listId}>
          {[...new Set(own.flatMap(({ tags }) => tags))].toSorted().map((one) => (
            <option key={one} value={one} />
          ))}
        </datalist>
      </div>
      <textarea
        className="label-note"
        aria-label="Note"
        placeholder="Note"
        rows={4}
        value={note}
        onChange={({ target }) => setNote(target.value)}
      />
      {onTurns.length > 0 && (
        <div>
          <h3>On its turns</h3>
          {onTurns.map(({ agent, turn: number, star, tags, note: text }, index) => (
            <LinkTo key={index} className="option" change={{ agent, turn: number, sub: undefined }} onClick={close}>
              {agent}, turn {number} {star && <Star className="starred" />}
              <span className="muted clipped">{[...tags, text].filter(Boolean).join(' · ')}</span>
            </LinkTo>
          ))}
        </div>
      )}
      <div className="group">
        <span className="muted spacer">Saved in this browser as you type.</span>
        <button className="primary" onClick={close}>
          Done
        </button>
      </div>
    </Dialog>
  )
}
