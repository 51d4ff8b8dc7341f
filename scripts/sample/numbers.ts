export function round(value: number, digits: number): number {
  return Number(value.toFixed(digits))
}

/** Scores are stored from 0 to 1 but shown to agents from 0 to 100. */
export function points(score: number): string {
  return (100 * score).toFixed(2)
}
