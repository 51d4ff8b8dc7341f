import { shuffler } from 'd3-array'
import { randomLcg } from 'd3-random'

/** Seeded, so that the same items give everyone the same sample. */
export function sampleOf<T>(items: T[], count: number): T[] {
  return shuffler(randomLcg(1))([...items]).slice(0, count)
}
