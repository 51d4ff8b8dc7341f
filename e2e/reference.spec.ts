import { readFileSync } from 'node:fs'
import { filesInFolder } from '../testing/data-server.ts'
import { hasReferenceData, REFERENCE_DATA } from '../testing/reference-data.ts'
import { expect, test } from './support/test.ts'

test.skip(!hasReferenceData, 'needs the reference data')

const serve = (data, folder) => data.putFolder('set', filesInFolder(`${REFERENCE_DATA}/${folder}`))

test('shards from the datasets library give their known means, and a deep link lands', async ({ app, page, data }) => {
  const answers = JSON.parse(readFileSync(`${REFERENCE_DATA}/flint-small/answers.json`, 'utf8'))
  await app.open({ src: serve(data, 'flint-small'), ep: answers.largest.id, agent: 'agent3', turn: 150 })
  await app.expectAt('agent3', 150)
  await expect(app.count).toHaveText('198 of 198')
  await page.getByRole('link', { name: 'Runs' }).click()
  for (const [run, { n, mean }] of Object.entries(answers.run_mean_without_untrained)) {
    await expect(page.getByRole('row', { name: run }).getByRole('cell').filter({ hasText: /./ })).toContainText([
      String(n),
      mean.toFixed(3),
    ])
  }
})

test('every writer gives the same four episodes in the browser', async ({ app, data }) => {
  const seen = new Set()
  serve(data, 'writers')
  for (const path of [...data.files.keys()].filter((name) => name.endsWith('.parquet'))) {
    await app.open({ src: data.url(path) })
    await app.settled()
    await expect(app.rows).toHaveCount(4)
    const rows = await app.rows.allTextContents()
    await app.rows.last().click()
    await expect(app.turn('agent1', 1)).toHaveAttribute('aria-busy', 'false')
    seen.add(rows + (await app.turn('agent1', 1).textContent()))
  }
  expect(seen.size).toBe(1)
})

test('a real chat table lists and replays', async ({ app, data }) => {
  await app.open({ src: serve(data, 'real/chat-parquet') })
  await expect(app.count).toHaveText('1,593 of 1,593')
  await app.rows.nth(5).click()
  await expect(app.turn('assistant', 1).locator('[data-kind=output]')).toContainText('(empty table)')
})
