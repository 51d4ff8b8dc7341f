import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { parquetReadObjects } from 'hyparquet'
import { compressors } from 'hyparquet-compressors'
import { arbitraryCuts, arbitraryRows, filesOfCuts } from '../testing/arbitrary-rows.ts'
import { chats, FORMAT_SETS, jsonLines } from '../testing/format-fixtures.ts'
import { rollscope, test } from './support/cli.ts'
import { downloadOf } from './support/figures.ts'
import { expect } from './support/test.ts'

const rowsOf = (...args) => JSON.parse(rollscope('sql', ...args, '--format', 'json').stdout)

test('the page and the terminal give the same columns and values, on a first visit and from the cache', async ({
  app,
  page,
  data,
  folderOf,
}) => {
  const sql = 'SELECT * FROM episodes ORDER BY episode_id'
  const cases = fc.sample(fc.tuple(arbitraryRows, arbitraryCuts), { seed: 11, numRuns: 2 })
  for (const [index, [rows, cuts]] of cases.entries()) {
    const files = filesOfCuts(rows, cuts)
    const src = Object.entries(files).map(([path, content]) => data.put(`${index}/${path}`, content))
    const printed = rollscope('sql', sql, folderOf(files), '--format', 'csv').stdout
    expect(printed.trim().split('\n')).toHaveLength(rows.length + 1)
    // Between the two, a part of the files is opened with the heavy column brought in.
    for (const before of [undefined, { src: src.slice(-1), f: 'note~has~hack' }]) {
      if (before) await app.open(before).then(() => app.settled())
      await app.open({ src, view: 'sql', sql })
      await app.settled()
      await app.button('Run').click()
      await app.button('Export').click()
      expect(String(await downloadOf(page, () => app.button('CSV').click())).replace('\uFEFF', '')).toBe(
        printed.replace('\uFEFF', ''),
      )
    }
  }
})

test('every format has episode_id and id to join its turns on, and n_turns to filter by', ({ folderOf }) => {
  for (const name of ['harbor', 'sharegpt', 'inspectEval', 'miniSweAgent']) {
    const { files, figures } = FORMAT_SETS[name]
    const sql = `SELECT (SELECT count(*) FROM turns JOIN episodes USING (id)) AS by_id,
      (SELECT count(*) FROM turns JOIN episodes USING (episode_id)) AS by_episode_id,
      (SELECT sum(n_turns) FROM episodes) AS counted`
    const turns = figures[1]
    expect(rowsOf(sql, folderOf(files), '--filter', 'n_turns~ge~1'), name).toEqual([
      { by_id: turns, by_episode_id: turns, counted: turns },
    ])
  }
})

test('sql writes each format, with numbers as numbers', async ({ folderOf }) => {
  const folder = folderOf({ 'a.jsonl': jsonLines(chats(0, 3, { step: 2, note: '=1+1' })) })
  const sql = 'SELECT sum(step) AS total, 1.25 AS share, NULL::INT AS unknown, min(note) AS note FROM episodes'
  const expected = [{ total: 6, share: 1.25, unknown: null, note: '=1+1' }]
  expect(rowsOf(sql, folder)).toEqual(expected)
  expect(rollscope('sql', sql, folder).stdout).toMatch(/^total +share +unknown +note\n[- ]+\n +6 +1.25 +NULL +=1\+1\n$/)
  expect(rollscope('sql', sql, folder, '--format', 'csv').stdout).toContain(`6,1.25,,"'=1+1"`)

  const out = join(folderOf({}), 'result.parquet')
  expect(rollscope('sql', sql, folder, '--out', out).status).toBe(0)
  expect(await parquetReadObjects({ file: new Uint8Array(readFileSync(out)).buffer, compressors })).toEqual(expected)
  expect(rollscope('sql', 'SELECT absent FROM episodes', folder)).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('"absent" not found'),
  })
})

test('--join adds a table by id or by a column, for the commands and for the page', async ({
  app: blank,
  folderOf,
  serve,
}) => {
  const folder = folderOf({ 'a.jsonl': jsonLines([...chats(0, 2, { task: 'sort' }), ...chats(2, 1, { task: 'sum' })]) })
  const sides = folderOf({
    'judge.jsonl': jsonLines([
      { episode_id: 'e1', cheats: true },
      { episode_id: 'e9', cheats: false },
    ]),
    'tasks.csv': '\uFEFFTask;level\r\nsort;3\r\n',
  })
  const [judge, tasks] = [join(sides, 'judge.jsonl'), join(sides, 'tasks.csv')]
  expect(rowsOf('SELECT cheats FROM episodes', folder, '--join', judge).map(({ cheats }) => cheats)).toEqual([
    null,
    true,
    null,
  ])
  expect(rowsOf('SELECT sum(level) AS n FROM episodes', folder, '--join', tasks, '--on', 'task')).toEqual([{ n: 6 }])
  expect(rollscope('export', folder, '--join', judge, '--filter', 'cheats~eq~true')).toMatchObject({
    stdout: expect.stringMatching(/^[^\n]*This is e1[^\n]*\n$/),
    stderr: expect.stringContaining('to 1 of 3 episodes. Rows that match none: 1.'),
  })
  expect(rollscope('summary', folder, '--join', tasks)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--on'),
  })

  const app = blank.at(await serve(folder, '--join', judge))
  await app.open({ f: 'cheats~eq~true' })
  await expect(app.count).toHaveText('1 of 3')
})

test('the exit code tells of a failure, or of rows left out, whenever DuckDB starts', ({ folderOf }) => {
  const folder = folderOf({ 'a.jsonl': `{"broken\n${jsonLines(chats(0, 2))}` })
  for (const command of [['sql', 'FROM episodes'], ['search', 'e1'], ['export']]) {
    expect([rollscope(...command, folder).status, rollscope(...command, join(folder, 'b.jsonl')).status]).toEqual([
      2, 1,
    ])
  }
})
