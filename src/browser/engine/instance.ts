import { startEngine } from './engine.ts'

let letStart: () => void

export const engine = startEngine(new Promise((resolve) => (letStart = resolve)))

/** Queries wait until this has been called. */
export function letEngineStart(): void {
  letStart()
}
