import { bulkyRow, flintParquet, flintRow } from '../testing/fixtures.ts'
import { chats, jsonLines } from '../testing/format-fixtures.ts'
import { rollscope, test } from './support/cli.ts'
import { downloadOf } from './support/figures.ts'
import { expect } from './support/test.ts'

const lineCount = (text) => String(text).trim().split('\n').length

test('a filter on a heavy column sees it in every shard', async ({ app, page, data, folderOf }) => {
  const shard = (from, length) =>
    flintParquet(
      Array.from({ length }, (_, row) => flintRow(`e${from + row}`, { judge_note: `${row} hack `.repeat(150) })),
    )
  const files = { 'train-0.parquet': shard(0, 1000), 'train-1.parquet': shard(1000, 100) }
  expect(lineCount(rollscope('export', folderOf(files), '--filter', 'judge_note~has~hack').stdout)).toBe(1100)

  await app.open({ src: Object.entries(files).map((file) => data.put(...file)), f: 'judge_note~has~999 hack' })
  await expect(app.count).toHaveText('1 of 1,100')
  await app.button('Export').click()
  expect(lineCount(await downloadOf(page, () => app.button('JSON Lines').click()))).toBe(1)
})

test('a search of some episodes, or of a sample, never passes for one of all', async ({ app, page, data }) => {
  const src = data.put('a.jsonl', jsonLines([...chats(0, 100, { run: 'a' }), ...chats(100, 200, { run: 'b' })]))
  await app.open({ src, view: 'search', find: 'is e1', f: 'run~eq~a' })
  await app.button('Search').click()
  await page.getByRole('link', { name: 'List them' }).click()
  await expect(app.count).toHaveText('11 of 300')
  await expect(app.alert).toHaveCount(0)
  await app.button('Remove run = a').click()
  await expect(app.alert).toContainText(/is known for 100 of these 300 episodes.*Never searched: 200 episodes/)
  await app.button('Search the rest').click()
  await expect(app.count).toHaveText('111 of 300')
  await expect(app.alert).toHaveCount(0)

  await app.open({ src, view: 'search', find: 'is e2' })
  await app.button(/^Estimate from 100 at random/).click()
  await expect(page.getByTestId('hit-count')).toContainText('of 100 sampled episodes')
  await page.goto(`${app.site}#/?${new URLSearchParams({ src, f: 'search: is e2~eq~true' })}`)
  await expect(app.alert).toContainText('is known for 100 of these 300 episodes')
})

test('a cancelled search says how much it left unread', async ({ app, page, data }) => {
  const src = ['a', 'b'].map((id) => data.put(`${id}.parquet`, flintParquet([bulkyRow(id, 200_000)])))
  await app.open({ src, view: 'search', find: 'Solve' })
  await app.settled()
  data.intercept = ({ path }) => (path === 'b.parquet' ? new Promise(() => {}) : undefined)
  await app.button('Search').click()
  await expect(page.getByText('1 of 2 read')).toBeVisible()
  await app.button('Cancel').click()
  await page.goto(
    `${app.site}#/?${new URLSearchParams([...src.map((url) => ['src', url]), ['f', 'search: Solve~eq~false']])}`,
  )
  await expect(app.alert).toContainText(/is known for 1 of these 2 episodes.*Never searched: 1 episode/)
  await expect(app.count).toContainText('(partial)')
})

test('a filter on a column that has no values yet lets nothing be exported', async ({ app, page, data }) => {
  const src = data.put('a.jsonl', jsonLines(chats(0, 3)))
  for (const [f, said] of [
    ['label_star~eq~true', /No episode/],
    ['search: e1~eq~true', /has not looked at 3 episodes/],
    ['absent~eq~1', /is not applied, so every row would pass it/],
  ]) {
    await app.open({ src, f })
    await app.settled()
    await app.button('Export').click()
    await app.button('Chats for fine-tuning…').click()
    const dialog = page.getByRole('dialog', { name: 'Export chats' })
    await expect(dialog).toContainText(said)
    await expect(dialog.getByRole('button', { name: 'Export' })).toBeDisabled()
  }
})
