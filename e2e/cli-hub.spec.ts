import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { flintParquet, flintRow } from '../testing/fixtures.ts'
import { expect, test } from './support/test.ts'

test('search reads a dataset on the Hub that HF_ENDPOINT names', async ({ hub }) => {
  hub.publish('ns/set', { files: { 'train.parquet': flintParquet([flintRow('one'), flintRow('two')]) } })
  // Not the usual spawnSync, which would stop the stand-in from answering.
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['dist-cli/rollscope.js', 'search', 'Solve two', 'ns/set', '--json'],
    { env: { HF_ENDPOINT: hub.origin } },
  )
  expect(JSON.parse(stdout)).toMatchObject({ id: 'two', matches: 1 })
})
