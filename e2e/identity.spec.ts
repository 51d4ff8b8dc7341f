import { appendFileSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bulkyRow, flintParquet, flintRow } from '../testing/fixtures.ts'
import { chat, chats, jsonLines, writeFiles } from '../testing/format-fixtures.ts'
import { test } from './support/cli.ts'
import { downloadOf } from './support/figures.ts'
import { expect } from './support/test.ts'

const star = (app) => app.button('Star the episode')
const withoutIds = (rows) => jsonLines(rows.map(({ id: _id, ...row }) => row))

test('a line added to a served file with no ids keeps the link, the label and its backup', async ({
  app: blank,
  page,
  folderOf,
  serve,
  freshProfile,
}) => {
  const path = join(folderOf({ 'run.jsonl': withoutIds(chats(0, 3)) }), 'run.jsonl')
  const app = blank.at(await serve(path))
  await app.open()
  await app.rows.nth(1).click()
  await star(app).click()
  await expect(app.rows.nth(1)).toContainText('true')
  await app.button('Labels').click()
  const buffer = await downloadOf(page, () => app.button('Export labels').click())
  const ep = app.param('ep')

  appendFileSync(path, withoutIds(chats(3, 1)))
  await expect(app.count).toHaveText('4 of 4')
  await app.open({ ep })
  await expect(app.episode).toContainText('This is e1.')
  await expect(star(app)).toHaveAttribute('aria-pressed', 'true')

  const other = (await freshProfile()).at(app.site)
  await other.open({ ep })
  await expect(star(other)).toHaveAttribute('aria-pressed', 'false')
  await other.button('Labels').click()
  await other.page.getByLabel('Label file').setInputFiles({ name: 'labels.jsonl', mimeType: 'text/plain', buffer })
  await expect(star(other)).toHaveAttribute('aria-pressed', 'true')
})

test('labels outlast a third shard, and other data on the same port gets neither them nor hidden columns', async ({
  app: blank,
  page,
  folderOf,
  serve,
}) => {
  const shard = (id, more) => flintParquet([flintRow(id, more)])
  const folder = folderOf({ 'train-0.parquet': shard('a'), 'train-1.parquet': shard('b') })
  const app = blank.at(await serve(folder))
  const header = page.getByRole('columnheader', { name: 'pid', exact: true })
  await app.open()
  await app.button('Columns').click()
  await page.getByRole('checkbox', { name: 'pid', exact: true }).uncheck()
  await app.open({ ep: 'b' })
  await star(app).click()
  await app.button('Labels').click()
  const exported = async () => String(await downloadOf(page, () => app.button('Export labels').click()))
  await expect.poll(exported).toContain('evidence')

  const restart = async (path) => {
    await page.goto('about:blank')
    await serve.stop()
    await serve(path, '--port', new URL(app.site).port)
  }
  await restart(writeFiles({ 'train-2.parquet': shard('c') }, folder))
  await app.open({ f: 'label_star~eq~true' })
  await expect(app.count).toHaveText('1 of 3')
  await expect(header).toHaveCount(0)

  await restart(folderOf({ 'train-1.parquet': shard('b', { trace: { agents: [{ name: 'other', turns: [] }] } }) }))
  await app.open({ f: 'label_star~eq~true' })
  await expect(app.count).toHaveText('0 of 1')
  await app.open()
  await expect(header).toBeVisible()
})

async function choose(app, path) {
  await app.button('Open…').click()
  await app.page.getByLabel('Files', { exact: true }).setInputFiles(path)
}

test('a local file that is edited and chosen again is read as it is now', async ({ app, page, folderOf }) => {
  // The score lies far from both ends of the file.
  const content = (reward) => jsonLines([...chats(0, 400), chat('edited', { reward }), ...chats(400, 400)])
  const path = join(folderOf({ 'run.jsonl': content(0.25) }), 'run.jsonl')
  await app.open()
  await choose(app, path)
  await expect(app.count).toHaveText('801 of 801')
  await page.getByLabel('Filter by text').fill('edited')
  await expect(app.rows.locator('.score')).toHaveText(['0.250'])

  writeFileSync(path, content(0.75))
  await choose(app, path)
  await expect(app.rows.locator('.score')).toHaveText(['0.750'])
})

test('a browser refuses a file that was touched, and choosing it again leads on', async ({ app, folderOf }) => {
  const path = join(folderOf({ 'run.parquet': flintParquet([bulkyRow('large', 3_000_000)]) }), 'run.parquet')
  await app.open()
  await choose(app, path)
  await expect(app.count).toHaveText('1 of 1')
  utimesSync(path, new Date(), new Date(Date.now() + 60_000))
  await app.rows.first().click()
  await expect(app.alert).toContainText(/run.parquet was changed.*Choose it again/)
  await choose(app, path)
  await expect(app.turn('agent1', 1)).toBeVisible()
  await expect(app.alert).toHaveCount(0)
})
