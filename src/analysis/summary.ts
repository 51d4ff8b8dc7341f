import { recognise } from '../formats/registry.ts'
import { sentencesOf, troubleOf, type Trouble } from '../lib/user-error.ts'
import type { Roles, RowTable } from '../table/table.ts'
import type { DataFile } from '../io/byte-source.ts'
import { lightTableOf } from '../dataset/light-table.ts'
import { readUnits } from '../dataset/read-units.ts'
import { slimOfLight } from '../dataset/slim.ts'
import { planTables, type Shard } from '../dataset/tables.ts'

/** What `rollscope summary --json` prints. Its names are a promise. */
export interface Summary {
  episodes: number
  turns: number
  scored: number
  meanScore: number | null
  skipped: { path: string; reason: string }[]
}

interface Counted extends Shard {
  turns: number
  valuesOf(column: string | undefined): unknown[]
}

/** Counts what the main table would list, and replays every episode to count its turns. */
export async function summarise(
  files: DataFile[],
  roles: Roles = {},
  onBytes?: (count: number) => void,
): Promise<Summary & { filesRead: number }> {
  const shards: Counted[] = []
  const skipped = new Map<string, Summary['skipped'][number]>()
  const skip = (path: string, trouble: Trouble): unknown =>
    skipped.set(trouble.message, { path, reason: sentencesOf(trouble) })

  for await (const read of readUnits(files, onBytes)) {
    const { path, config, split } = read.unit
    try {
      if ('error' in read) throw read.error
      const { table } = read.opened
      const light = await lightTableOf(table, { skim: false })
      const slim = slimOfLight(light, read.opened)
      const { faults } = slim
      for (const fault of faults.first) skip(path, fault)
      if (faults.count > faults.first.length) {
        skip(path, {
          message: `${faults.count - faults.first.length} more parts of ${path} could not be read.`,
          remedy: 'Correct the first ones, and run this again.',
        })
      }
      const turns = await countTurns(table, (trouble) => skip(path, trouble))
      const numbers = light.columns.filter(
        ({ kind, name }) => kind !== 'text' || name === light.roles.score || name === roles.score,
      )
      const valuesOf = (wanted: string | undefined): unknown[] =>
        numbers.find(({ name }) => name.toLowerCase() === wanted?.toLowerCase())?.values ?? []
      shards.push({ path, config, split, file: shards.length, slim, turns, valuesOf })
    } catch (error) {
      skip(path, troubleOf(error))
    }
  }

  const [main] = planTables(shards, roles)
  const counted = (main?.shards ?? []).map((shard) => ({ ...shards[shard.file]!, aliases: new Map(shard.aliases) }))
  const scores = counted
    .flatMap(({ valuesOf, aliases }) => valuesOf(aliases.get(main!.roles.score ?? '') ?? main!.roles.score))
    .flatMap((value) => (value !== null && value !== '' && Number.isFinite(Number(value)) ? [Number(value)] : []))
  return {
    episodes: main?.rowCount ?? 0,
    turns: counted.reduce((sum, { turns }) => sum + turns, 0),
    scored: scores.length,
    meanScore: scores.length > 0 ? scores.reduce((sum, score) => sum + score, 0) / scores.length : null,
    skipped: [...skipped.values()],
    filesRead: shards.length,
  }
}

async function countTurns(table: RowTable, onTrouble: (trouble: Trouble) => void): Promise<number> {
  const reader = await recognise(table)
  if (!reader) return 0
  let [row, turns] = [0, 0]
  for await (const record of table.scan(reader.loadedFields)) {
    try {
      turns += (await reader.toEpisode(record, row++)).turns.length
    } catch (error) {
      onTrouble(troubleOf(error))
    }
  }
  return turns
}
