import { flintParquet, flintRow, parquetOf } from '../testing/fixtures.ts'
import { expect, test } from './support/test.ts'

const shard = (...ids) => flintParquet(ids.map((id) => flintRow(id)))

test('pasted addresses open as one list', async ({ app, page, data }) => {
  await app.open()
  await app.button('Open…').click()
  await page
    .getByLabel('Hub dataset or addresses')
    .fill(`${data.put('a/x.parquet', shard('one'))}\n\n ${data.put('b/x.parquet', shard('two', 'three'))}`)
  await page.keyboard.press('Enter')
  await expect(app.count).toHaveText('3 of 3')
  await expect(page.getByText('synthetic sample')).toHaveCount(0)
  await app.rows.nth(2).click()
  await expect(app.episode).toContainText('Solve three.')
})

test("a folder's address is read through its rollscope.json, even one saved with a BOM and stale sizes", async ({
  app,
  page,
  data,
}) => {
  data.put('set/a b#.parquet', shard('one'))
  data.put('elsewhere.parquet', shard('two'))
  const manifest = {
    version: 1,
    title: 'My set',
    files: [{ path: 'a b#.parquet', size: 900 }],
    src: ['../elsewhere.parquet'],
    roles: { score: 'rollout' },
  }
  data.put('set/rollscope.json', `\uFEFF${JSON.stringify(manifest, null, 1).replaceAll('\n', '\r\n')}`)
  await app.open({ src: data.url('set/') })
  await expect(app.count).toHaveText('2 of 2')
  await expect(app.button('Dataset: My set')).toBeVisible()
  await expect(page.locator('.grid-cell.score').first()).toHaveText('0')
})

test('a folder can be picked or dropped', async ({ app, page }) => {
  await app.open()
  await app.button('Open…').click()
  await page.getByLabel('Folder').setInputFiles('public/sample/rl_rollouts')
  await expect(app.count).toHaveText('200 of 200')

  await app.drop('public/sample')
  await expect(app.count).toHaveText('239 of 239')
  await app.button('Dataset: sample').click()
  await expect(page.getByRole('dialog').getByRole('link')).toHaveText([/^episodes/, /^eval_results/, /^problems/])
})

test('a chat table lists and replays its conversations', async ({ app, page, data }) => {
  const messages = (question) =>
    JSON.stringify([
      { role: 'user', content: question },
      { role: 'assistant', content: `<think>Hm.</think>Re: ${question}` },
    ])
  await app.open({
    src: data.put('chat.parquet', parquetOf([{ messages: messages('First?') }, { messages: messages('Second?') }])),
  })
  await app.rows.filter({ hasText: 'Second?' }).click()
  await page.reload()
  await expect(app.turn('assistant', 1)).toContainText('Re: Second?')
  await expect(page.getByRole('link', { name: 'Runs' })).toHaveCount(0)
})

test.describe('bad input', () => {
  test('each bad shard is named with its cause, and the good one stays usable', async ({ app, data }) => {
    await app.open({
      src: [
        data.put('words.parquet', 'These are only words, and no table.'),
        data.put('good.parquet', shard('one')),
        data.put('short.parquet', shard('two').subarray(0, 500)),
        data.put('lfs.parquet', 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n'),
        data.url('gone.parquet'),
      ],
    })
    await expect(app.count).toHaveText('1 of 1 (partial)')
    await app.button('show 1 more').click()
    for (const cause of [
      'words.parquet is not a Parquet file',
      'short.parquet is cut short',
      'lfs.parquet is a Git LFS pointer',
      'gone.parquet was not found',
    ]) {
      await expect(app.alert).toContainText(cause)
    }
    await app.rows.first().click()
    await expect(app.episode).toContainText('Solve one.')
  })

  test('a CORS refusal is told from a server that is down', async ({ app, data }) => {
    data.cors = 'none'
    const src = data.put('x.parquet', shard('one'))
    await app.open({ src })
    await expect(app.alert).toContainText(/x\.parquet \(CORS\).*Access-Control-Allow-Origin/)
    await data.close()
    await app.open({ src })
    await expect(app.alert).toContainText('could not be reached')
    await data.start()
  })

  test('a folder with no rollscope.json says what is needed', async ({ app, data }) => {
    await app.open({ src: data.url('bare/') })
    await expect(app.alert).toContainText('Add a rollscope.json to the folder')
  })

  test('an unknown episode and a filter that does not fit are named, and the table works', async ({ app }) => {
    await app.open({ ep: 'no-such-id', f: 'nope~eq~1' })
    await expect(app.alert).toContainText('No episode has the id "no-such-id"')
    await expect(app.button('nope = 1 (not applied)')).toBeVisible()
    await expect(app.count).toHaveText('239 of 239')
  })

  test('a row with broken JSON offers its raw cell, and its neighbour opens', async ({ app, page, data }) => {
    await app.open({
      src: data.put('x.parquet', flintParquet([flintRow('broken', { trace: '{"agents": [{"na' }), flintRow('fine')])),
      ep: 'broken',
    })
    await expect(app.alert).toContainText(/Episode broken .* "trace" cell is not valid JSON/)
    await app.button('Show the raw row').click()
    await expect(page.getByText('{"agents": [{"na')).toBeVisible()
    await app.rows.nth(1).click()
    await expect(app.turn('agent1', 1)).toContainText('Answer 1.')
  })

  test('an engine that cannot load is reported', async ({ app, context }) => {
    await context.route('**/*.wasm', (route) => route.fulfill({ status: 404 }))
    await app.open()
    await expect(app.alert).toContainText('The query engine could not start')
  })
})
