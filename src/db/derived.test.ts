import { expect, test } from 'vitest'
import { flintParquet, flintRow } from '../../testing/fixtures.ts'
import { loadFiles, startDatabase } from '../../testing/node-database.ts'

test("advantage is the score less its whole group's mean, and evaluations have none", async () => {
  const database = await startDatabase()
  const row = (id, final_score, more) => flintRow(id, { final_score, best_final: 0.9, ...more })
  await loadFiles(database, {
    one: flintParquet([
      row('a', 0.25),
      row('discarded', 0.9, { trained_on: false }),
      row('held', 0.5, { rollout: -1 }),
    ]),
    two: flintParquet([
      row('b', 0.75),
      row('unscored', null),
      ...['x', 'y', 'z'].map((id) => row(id, 0.1, { pid: '2' })),
    ]),
  })
  expect(database.rows('SELECT id, advantage, group_spread, selection_loss FROM episodes ORDER BY __key')).toEqual([
    ['a', -0.25, 0.25, 0.65],
    ['discarded', 0, null, 0],
    ['held', null, null, 0.4],
    ['b', 0.25, 0.25, 0.15],
    ['unscored', null, 0.25, null],
    ...['x', 'y', 'z'].map((id) => [id, 0, 0, 0.8]),
  ])
})
