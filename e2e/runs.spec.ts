import { readFileSync } from 'node:fs'
import { parquetReadObjects } from 'hyparquet'
import { expect, test } from './support/test.ts'

const rollouts = await parquetReadObjects({
  file: new Uint8Array(readFileSync('public/sample/rl_rollouts/train-00000.parquet')).buffer,
  columns: ['trained_on', 'final_score', 'pid'],
})
const figures = (rows) => [
  'run-a',
  String(rows.length),
  (rows.reduce((sum, row) => sum + row.final_score, 0) / rows.length).toFixed(3),
]
const runA = (page) => page.getByRole('row', { name: /^run-a/ }).locator('th, td')

test('means leave out untrained episodes until they are included, and follow the filters', async ({ app, page }) => {
  await app.open({ view: 'runs' })
  await expect(runA(page)).toHaveText(figures(rollouts.filter((row) => row.trained_on)))
  await expect(page.getByText('8 episodes that were not trained on are left out')).toBeVisible()
  await expect(page.getByRole('figure')).toHaveCount(7)
  await app.button('include').click()
  await expect(runA(page)).toHaveText(figures(rollouts))
  await app.open({ view: 'runs', f: 'pid~eq~12' })
  await expect(runA(page)).toHaveText(figures(rollouts.filter((row) => row.trained_on && row.pid === '12')))
})

test('a point and a bar each list exactly their episodes', async ({ app, page }) => {
  await app.open({ view: 'runs' })
  await app.button(/^run-a, step 3: .* n = 8$/).click()
  await expect(app.count).toHaveText('8 of 239')
  await page.goBack()
  await page
    .getByRole('figure', { name: 'Scores of val40-original' })
    .locator('.recharts-bar-rectangle path')
    .first()
    .click()
  await expect(app.count).toHaveText('6 of 239')
})
