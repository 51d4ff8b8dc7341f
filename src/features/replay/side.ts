import { createContext } from 'react'
import type { Outline } from '../../episode/outline.ts'
import { pointerTo } from '../../episode/position.ts'
import type { Link } from '../../url/link.ts'

/** Which of the link's two episodes a replay shows. */
export type Side = 'main' | 'versus'

export const SideContext = createContext<Side>('main')

/** The change of link that moves one side to a turn. */
export function linkToTurn(side: Side, outline: Outline, turn: number, submission?: number): Partial<Link> {
  if (side === 'versus') return { versusTurn: turn < 0 ? undefined : turn + 1 }
  return { ...pointerTo(outline, turn), sub: submission === undefined ? undefined : submission + 1 }
}
