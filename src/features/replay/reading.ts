import { use, useEffect, useEffectEvent, useMemo, useRef, useState } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { PROMPT, type Outline } from '../../episode/outline.ts'
import { resolvePointer, type Pointer, type Position } from '../../episode/position.ts'
import { isOfKind, type TurnKind } from '../../episode/turn-kinds.ts'
import { amend, navigate, useLinkStore } from '../../state/link-store.ts'
import type { Link } from '../../url/link.ts'
import { linkToTurn, SideContext, type Side } from './side.ts'

/** Where the reader is in an episode. The link holds it; this reads and moves it. */
export interface Reading extends Position {
  /** The turns on show, in order, after the prompt if there is one. */
  items: number[]
  /** The one agent on show. */
  only?: number
  kind?: TurnKind
  hasLanes: boolean
  /** The link names the submission, as against its following the turn. */
  isSubmissionChosen: boolean
  /** Changes whenever the list should scroll to the current turn, as against having been scrolled there. */
  seek: unknown
  /** The reader scrolled or clicked to this turn, so it is in view already. */
  arriveAt(turn: number): void
  stepTo(turn: number | undefined, submission?: number): void
  /** A move that Back undoes. */
  jumpTo(turn: number, submission?: number): void
  showAgents(choice: number | 'all' | 'lanes'): void
  showKind(kind: TurnKind | undefined): void
}

function partOfLink(side: Side, link: Link): Pointer & Pick<Link, 'only' | 'show' | 'lanes'> {
  if (side === 'versus') return { turn: link.versusTurn }
  const { agent, turn, sub, only, show, lanes } = link
  return { agent, turn, sub, only, show, lanes: lanes && link.versus === undefined }
}

export function useReading(outline: Outline): Reading {
  const side = use(SideContext)
  const {
    agent,
    turn,
    sub,
    only: onlyName,
    show: kind,
    lanes,
  } = useLinkStore(useShallow(({ link }) => partOfLink(side, link)))
  const arrival = useLinkStore((state) => state.arrival)
  const position = useMemo(() => resolvePointer(outline, { agent, turn, sub }), [outline, agent, turn, sub])
  const current = position.turn ?? PROMPT
  const owners = outline.turns.agent
  const named = outline.agents.findIndex(({ name }) => name === onlyName)
  // A link to one agent's turn outranks a filter for another.
  const only = named >= 0 && (current === PROMPT || owners[current] === named) ? named : undefined

  const filtered = useMemo(() => {
    const isWanted = kind ? isOfKind(outline, kind) : (): boolean => true
    const shown = outline.hasPrompt && !kind ? [PROMPT] : []
    outline.turns.agent.forEach(
      (owner, index) => (only === undefined || owner === only) && isWanted(index) && shown.push(index),
    )
    return shown
  }, [outline, only, kind])
  // A turn that was asked for by name shows even where the filter would hide it.
  const guest = kind && current !== PROMPT && !filtered.includes(current) ? current : undefined
  const items = useMemo(
    () => (guest === undefined ? filtered : [...filtered, guest].toSorted((a, b) => a - b)),
    [filtered, guest],
  )

  const [arrivedAt, setArrivedAt] = useState<string>()
  const [moves, setMoves] = useState(0)
  const viewAt = (index: number): string => [index, only, kind, lanes, arrival, moves].join()
  const move = (write: typeof amend, target: number, submission?: number, more?: Partial<Link>): void => {
    setMoves((count) => count + 1)
    write({ ...linkToTurn(side, outline, target, submission), ...more })
  }
  const nearest = (isWanted: (index: number) => boolean): number => {
    const candidates = [...owners.keys()].filter(isWanted)
    return current === PROMPT ? PROMPT : (candidates.find((index) => index >= current) ?? candidates.at(-1) ?? PROMPT)
  }

  return {
    ...position,
    items,
    only,
    kind,
    hasLanes: Boolean(lanes) && only === undefined && outline.agents.length > 1,
    isSubmissionChosen: sub !== undefined,
    seek: arrivedAt === viewAt(current) && sub === undefined ? undefined : viewAt(current),
    arriveAt(target) {
      setArrivedAt(viewAt(target))
      amend(linkToTurn(side, outline, target))
    },
    stepTo: (target, submission) => (target === undefined ? undefined : move(amend, target, submission)),
    jumpTo: (target, submission) => move(navigate, target, submission),
    showAgents(choice) {
      const chosen = typeof choice === 'number' ? choice : undefined
      const target = nearest((index) => owners[index] === (chosen ?? owners[index]))
      move(navigate, target, undefined, { only: outline.agents[chosen ?? -1]?.name, lanes: choice === 'lanes' })
    },
    showKind(show) {
      const isWanted = show ? isOfKind(outline, show) : (): boolean => true
      move(
        navigate,
        nearest((index) => isWanted(index) && owners[index] === (only ?? owners[index])),
        undefined,
        { show },
      )
    },
  }
}

/** When the episode gains turns, a reader who was at its end goes on to the new one. */
export function useFollowedEnd({ turns }: Outline, { turn, items, stepTo }: Reading): void {
  const shownCount = useRef(turns.count)
  const onGrowth = useEffectEvent((before: number) => {
    if (turn !== undefined && turn === items.findLast((item) => item < before) && turn !== items.at(-1))
      stepTo(items.at(-1))
  })
  useEffect(() => {
    if (turns.count > shownCount.current) onGrowth(shownCount.current)
    shownCount.current = turns.count
  }, [turns.count])
}
