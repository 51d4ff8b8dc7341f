import { at, maxBy } from '../../scripts/sample/arrays.ts'

export interface EpisodeLocation {
  id: string
  /** Relative to the set's folder. */
  path: string
  row: number
}

export interface MeasuredEpisode extends EpisodeLocation {
  turns: number
  submissions: number
  traceBytes: number
}

export interface BenchSet {
  folder: string
  rows: number
  /** Median-sized, in the middle of a row group of the middle shard. */
  ordinary: EpisodeLocation
  largest?: MeasuredEpisode
}

export interface WrittenShard {
  path: string
  rowGroupSize: number
  episodes: MeasuredEpisode[]
}

export function describeSet(folder: string, shards: WrittenShard[], hasGiant: boolean): BenchSet {
  const bySize = shards.flatMap(({ episodes }) => episodes).toSorted((a, b) => a.traceBytes - b.traceBytes)
  const middleShard = middle(shards.toSorted((a, b) => (a.path < b.path ? -1 : 1)))
  return {
    folder,
    rows: bySize.length,
    ordinary: findOrdinary(middleShard, middle(bySize).traceBytes),
    ...(hasGiant && { largest: at(bySize, -1) }),
  }
}

/** A row at a group's edge would be cheap for a reader that scans from the group's start. */
function findOrdinary({ episodes, rowGroupSize }: WrittenShard, medianBytes: number): EpisodeLocation {
  const midGroup = episodes.filter(({ row }) => Math.abs((row % rowGroupSize) / rowGroupSize - 0.5) <= 0.1)
  const { id, path, row } = maxBy(midGroup, ({ traceBytes }) => -Math.abs(traceBytes - medianBytes)) ?? middle(episodes)
  return { id, path, row }
}

function middle<T>(items: T[]): T {
  return at(items, Math.floor(items.length / 2))
}
