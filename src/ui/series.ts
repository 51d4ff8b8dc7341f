const COLOURS = 8
const DASHES = [undefined, '6 3', '2 3', '8 3 2 3']

/** The colour of the nth agent or run, everywhere. */
export function seriesColour(index: number): string {
  return `var(--series-${index % COLOURS})`
}

/** Tells lines apart once the colours repeat. */
export function seriesDash(index: number): string | undefined {
  return DASHES[Math.floor(index / COLOURS) % DASHES.length]
}
