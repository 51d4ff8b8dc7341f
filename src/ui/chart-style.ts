export const TICK = { fill: 'var(--muted)', fontSize: 11 }
export const AXIS = { tick: TICK, tickLine: false, stroke: 'var(--line-strong)' }
