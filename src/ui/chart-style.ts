import type { SVGAttributes } from 'react'

export const TICK = { fill: 'var(--muted)', fontSize: 11 }
export const AXIS = { tick: TICK, tickLine: false, stroke: 'var(--line-strong)' }

/** Makes a mark in a chart reachable from the keyboard. */
export function asButton(label: string, onPress: () => void): SVGAttributes<SVGElement> {
  return {
    role: 'button',
    tabIndex: 0,
    'aria-label': label,
    onClick: onPress,
    onKeyDown: ({ key }) => (key === 'Enter' || key === ' ') && onPress(),
  }
}
