import { expect, test } from 'vitest'
import { startDatabase } from '../../testing/node-database.ts'
import { tableFile } from '../analysis/table-file.ts'
import { Scratchpad } from './scratchpad.ts'

const database = await startDatabase()
const resultOf = (sql) => {
  const scratchpad = new Scratchpad(database)
  scratchpad.run(sql)
  return scratchpad
}

test('statements are split where DuckDB would, and the last one is the result', () => {
  const scratchpad = resultOf(
    "-- größe; 路径\nCREATE OR REPLACE TABLE t AS SELECT 'é;' AS x; /* ; */ FROM t -- end\n;;",
  )
  expect([scratchpad.window(0, 9), scratchpad.isSpoilt]).toEqual([[['é;']], true])
  expect(resultOf('-- a note\nSELECT 1 -- another').isSpoilt).toBe(false)
})

test('sums, decimals and lists keep their digits', () => {
  expect(resultOf('SELECT sum(107505301260286111), 1.234, [1, 2], NULL').window(0, 1)).toEqual([
    ['107505301260286111', '1.234', '[1, 2]', null],
  ])
  expect(resultOf('DESCRIBE SELECT 1 AS one').window(0, 1)[0].slice(0, 2)).toEqual(['one', 'INTEGER'])
})

test.each(["SELECT json_extract('{}', '$.a')", "SELECT '{}' ->> 'a'", "SELECT '{}' -> 'a'", "SELECT '{}'::JSON"])(
  '%s says what to do instead',
  (sql) => expect(() => resultOf(sql)).toThrow('no JSON functions'),
)

test("an error quotes the user's own line", () => {
  expect(() => resultOf('SELECT 1,\n nothing')).toThrow(/LINE 2: +nothing/)
})

test('in an export, a formula stays text and an integer keeps its digits', async () => {
  const parquet = resultOf(
    `SELECT '=1+1' || chr(10) || 'x' AS "@name", '-5' AS text, -0.5 AS score, 107505301260286111 AS big, [1] AS list`,
  ).parquet()
  expect(await (await tableFile(parquet, 'csv')).text()).toBe(
    `"'@name",text,score,big,list\n"'=1+1\nx",-5,-0.5,107505301260286111,[1]\n`,
  )
  expect(await (await tableFile(parquet, 'jsonl')).text()).toBe(
    '{"@name":"=1+1\\nx","text":"-5","score":-0.5,"big":107505301260286111,"list":[1]}\n',
  )
})
