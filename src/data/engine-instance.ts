import { startEngine } from '../engine/engine.ts'

/** Started as the page loads, since it takes longer than the first shard. */
export const engine = startEngine()
