import { readdirSync, readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { tableOf } from '../../testing/fixtures.ts'
import { loadFiles, startDatabase } from '../../testing/node-database.ts'
import { hasReferenceData, REFERENCE_DATA } from '../../testing/reference-data.ts'
import { loadEpisode } from './adapter.ts'
import { recognise } from './registry.ts'

const read = (path) => new Uint8Array(readFileSync(`${REFERENCE_DATA}/${path}`))
const parquetIn = (folder) => readdirSync(`${REFERENCE_DATA}/${folder}`).filter((name) => name.endsWith('.parquet'))

describe.runIf(hasReferenceData)("other writers' files", () => {
  test('every codec and encoding gives the same four episodes', async () => {
    const results = []
    for (const name of parquetIn('writers')) {
      const table = await tableOf(read(`writers/${name}`))
      const reader = await recognise(table)
      results.push({
        index: (await reader.index(() => false)).map(({ name, values }) => [name, values]),
        episodes: await Promise.all([0, 1, 2, 3].map((row) => loadEpisode(table, reader, row, String(row)))),
      })
    }
    expect(results).toHaveLength(6)
    for (const result of results) expect(result).toEqual(results[0])
    expect(results[0].episodes.flatMap((episode) => episode.turns)).toHaveLength(103)
    expect(results[0].episodes.reduce((sum, episode) => sum + episode.score, 0) / 4).toBeCloseTo(0.146275, 6)
  })

  test('a real chat table has its known number of turns', async () => {
    const database = await startDatabase()
    await loadFiles(database, { chat: read('real/chat-parquet/train.parquet') })
    expect(database.rows('SELECT count(*), sum(n_turns)::INTEGER FROM episodes')).toEqual([[1593, 6904]])
  })

  test("the Parquet project's test files open as tables, whole and by row", async () => {
    const database = await startDatabase()
    for (const name of parquetIn('real/parquet-testing')) {
      const content = read(`real/parquet-testing/${name}`)
      const [plan] = await loadFiles(database, { [name]: content })
      const table = await tableOf(content, name)
      const names = table.fields.map((field) => field.name)
      expect(database.rows(`SELECT count(*) FROM "${plan.name}"`), name).toEqual([[table.rowCount]])
      expect(Object.keys(await table.readRow(table.rowCount - 1, names)), name).toEqual(names)
    }
  })
})
