import { recognise } from '../src/formats/registry.ts'
import type { Episode, Turn } from '../src/episode/episode.ts'
import { withoutClaimed } from '../src/dataset/claims.ts'
import { readUnits } from '../src/dataset/read-units.ts'
import type { DataFile } from '../src/io/byte-source.ts'

/** Every episode that the table would list. */
export async function episodesOf(files: DataFile[]): Promise<Episode[]> {
  const units: { path: string; claims: string[]; episodes: Episode[] }[] = []
  for await (const read of readUnits(files)) {
    if ('error' in read) throw read.error
    const { table, claims } = read.opened
    const reader = await recognise(table)
    const episodes: Episode[] = []
    for await (const record of reader ? table.scan(reader.loadedFields) : []) {
      episodes.push(await reader!.toEpisode(record, episodes.length))
    }
    units.push({ path: read.unit.path, claims, episodes })
  }
  return withoutClaimed(units, ({ claims }) => claims).flatMap(({ episodes }) => episodes)
}

export function partsOf({ parts }: Pick<Turn, 'parts'>): string[] {
  return parts.map(({ kind, tool, label, text }) => `${tool ?? label ?? kind}: ${text.trim()}`)
}
