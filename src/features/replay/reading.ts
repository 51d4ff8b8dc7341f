import { useMemo, useState } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { PROMPT, type Outline } from '../../model/outline.ts'
import { pointerTo, resolvePointer, type Position } from '../../model/position.ts'
import { amend, navigate, useLinkStore } from '../../state/link-store.ts'

/** Where the reader is in an episode. The link holds it; this reads and moves it. */
export interface Reading extends Position {
  /** The turns on show, in order, after the prompt if there is one. */
  items: number[]
  /** The one agent on show. */
  only?: number
  /** Changes whenever the list should scroll to the current turn, as against having been scrolled there. */
  seek: unknown
  /** The reader scrolled or clicked to this turn, so it is in view already. */
  arriveAt(turn: number): void
  stepTo(turn: number | undefined): void
  /** A move that Back undoes. */
  jumpTo(turn: number, submission?: number): void
  showOnly(agent: number | undefined): void
}

export function useReading(outline: Outline): Reading {
  const {
    agent,
    turn,
    sub,
    only: onlyName,
    arrival,
  } = useLinkStore(
    useShallow(({ link, arrival: count }) => ({
      agent: link.agent,
      turn: link.turn,
      sub: link.sub,
      only: link.only,
      arrival: count,
    })),
  )
  const position = useMemo(() => resolvePointer(outline, { agent, turn, sub }), [outline, agent, turn, sub])
  const named = outline.agents.findIndex(({ name }) => name === onlyName)
  // A link to one agent's turn outranks a filter for another.
  const only =
    named >= 0 && (position.turn === undefined || outline.turns.agent[position.turn] === named) ? named : undefined
  const items = useMemo(() => {
    const shown = outline.hasPrompt ? [PROMPT] : []
    outline.turns.agent.forEach((owner, index) => (only === undefined || owner === only) && shown.push(index))
    return shown
  }, [outline, only])

  const [arrivedAt, setArrivedAt] = useState<{ turn: number; arrival: number }>()
  const [steps, setSteps] = useState(0)
  const current = position.turn ?? PROMPT
  const isInView = arrivedAt?.turn === current && arrivedAt.arrival === arrival && sub === undefined

  return {
    ...position,
    items,
    only,
    seek: isInView ? undefined : `${current}/${only}/${arrival}/${steps}`,
    arriveAt(target) {
      setArrivedAt({ turn: target, arrival })
      amend(pointerTo(outline, target))
    },
    stepTo(target) {
      if (target === undefined) return
      setArrivedAt(undefined)
      setSteps(steps + 1)
      amend(pointerTo(outline, target))
    },
    jumpTo(target, submission) {
      setArrivedAt(undefined)
      setSteps(steps + 1)
      navigate({ ...pointerTo(outline, target), sub: submission === undefined ? undefined : submission + 1 })
    },
    showOnly(chosen) {
      const { agent: owners } = outline.turns
      const next = chosen === undefined || current === PROMPT ? current : owners.indexOf(chosen, current)
      const nearest = next >= 0 || current === PROMPT ? next : owners.lastIndexOf(chosen!)
      setArrivedAt(undefined)
      navigate({
        ...pointerTo(outline, nearest),
        only: chosen === undefined ? undefined : outline.agents[chosen]!.name,
      })
    },
  }
}
