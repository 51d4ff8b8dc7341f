import { readFileSync } from 'node:fs'
import { flintParquet, flintRow } from '../testing/fixtures.ts'
import { expect, TEAM_EPISODE, test } from './support/test.ts'

const SHARDS = ['public/sample/eval_episodes/train-00000.parquet', 'public/sample/rl_rollouts/train-00000.parquet']

test("a turn's link keeps the sub-path and the source, and lands there in a fresh profile", async ({
  app,
  data,
  freshProfile,
}) => {
  const src = data.put('shard.parquet', readFileSync(SHARDS[0]))
  await app.open({ src, ep: TEAM_EPISODE, agent: 'agent3', turn: 40 })
  await app.expectAt('agent3', 40)
  await app.turn('agent3', 40).getByRole('button', { name: 'Copy link to this turn' }).click()
  const link = await app.clipboard()
  expect(link).toContain(`${app.site}#/?src=${src}&ep=${TEAM_EPISODE}&agent=agent3&turn=40`)
  const receiver = await freshProfile()
  await receiver.page.goto(link)
  await receiver.expectAt('agent3', 40)
})

test('without an agent, a turn counts over the episode; a turn past the end is said to be', async ({ app, page }) => {
  await app.open({ ep: TEAM_EPISODE, turn: 100 })
  await expect(page.getByTestId('turn-count')).toHaveText('100 of 258 turns')
  await app.open({ ep: TEAM_EPISODE, agent: 'agent1', turn: 999 })
  await expect(app.alert).toContainText('asks for turn 999, but agent1 has 64 turns')
  await app.expectAt('agent1', 64)
})

test('a wrong hint does not open a wrong episode', async ({ app }) => {
  await app.open({ ep: TEAM_EPISODE, at: '5@sample/rl_rollouts/train-00000.parquet' })
  await expect(app.episode).toContainText('team of 4')
  await expect.poll(() => app.param('at')).toBe('1@sample/eval_episodes/train-00000.parquet')
})

test('Back and Forward return to the same row, filter and scroll', async ({ app, page }) => {
  const scroll = () => page.getByRole('grid').evaluate((grid) => grid.scrollTop)
  await app.open({ f: 'run~eq~run-a' })
  await expect(app.count).toHaveText('104 of 239')
  await page.getByRole('grid').evaluate((grid) => grid.scrollTo(0, 1500))
  await page.locator('[aria-rowindex="65"]').click()
  await expect(app.turn('agent1', 1)).toBeAttached()
  const id = app.param('ep')
  await app.button('Remove run = run-a').click()
  await expect(app.count).toHaveText('239 of 239')
  await page.getByRole('link', { name: 'Runs' }).click()
  await expect(page.getByRole('table', { name: 'Runs' })).toBeVisible()

  await page.goBack()
  await page.goBack()
  await expect(app.count).toHaveText('104 of 239')
  await expect(page.locator('[aria-selected=true]')).toContainText(id)
  await expect.poll(scroll).toBe(1500)
  await page.goForward()
  await expect(app.count).toHaveText('239 of 239')
})

test('Ctrl-click and middle-click open a row in a new tab', async ({ app, context }) => {
  await app.open()
  await app.settled()
  for (const how of [{ modifiers: ['ControlOrMeta'] }, { button: 'middle' }]) {
    const [tab] = await Promise.all([context.waitForEvent('page'), app.rows.first().click(how)])
    await expect(tab.getByRole('heading', { name: TEAM_EPISODE })).toBeVisible()
    await tab.close()
  }
  await expect(app.episode).toHaveCount(0)
})

test('a link to local files asks for the same files, then lands in the same place', async ({
  app,
  page,
  freshProfile,
}) => {
  await app.open()
  await app.button('Open…').click()
  await page.getByLabel('Files', { exact: true }).setInputFiles(SHARDS)
  await expect(app.count).toHaveText('143 of 143')
  await page.getByLabel('Filter by text').fill(TEAM_EPISODE)
  await app.rows.filter({ hasText: TEAM_EPISODE }).click()
  await page.getByRole('link', { name: 'submission 43', exact: true }).click()
  await app.expectAt('agent3', 55)

  const receiver = await freshProfile()
  await receiver.page.goto(page.url())
  await expect(receiver.page.getByText('This link is to local files')).toBeVisible()
  const picker = receiver.page.getByLabel('Files', { exact: true })
  await picker.setInputFiles({
    name: 'train-00000.parquet',
    mimeType: '',
    buffer: Buffer.from(flintParquet([flintRow('other')])),
  })
  await expect(receiver.alert).toContainText('is not what the link was made from')
  await picker.setInputFiles(SHARDS.toReversed())
  await receiver.expectAt('agent3', 55)
})
