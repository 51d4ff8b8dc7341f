import { afterAll, beforeAll, expect, test } from 'vitest'
import { HubStandIn } from '../../../testing/hub-stand-in.ts'
import { FileAccess } from '../file-access.ts'
import { listHub } from './list-hub.ts'

const hub = new HubStandIn()
beforeAll(() => hub.start())
afterAll(() => hub.close())

async function listed(paths, cardData, address = {}) {
  hub.publish('ns/set', { files: Object.fromEntries(paths.map((path) => [path, path])), cardData })
  const { files, troubles } = await listHub(
    { id: 'ns/set', ...address },
    { origin: hub.origin },
    new FileAccess().context(),
  )
  return [...files.map(({ path }) => path), ...troubles.map(({ message }) => message)]
}

test('a summary in Parquet hides no trials, unless the card says that it is the dataset', async () => {
  const paths = ['summary.parquet', 't__aaaaaaa/agent/trajectory.json']
  expect(await listed(paths)).toEqual(paths)
  expect(await listed(paths, { configs: [{ config_name: 'default', data_files: '*.parquet' }] })).toEqual([paths[0]])
})

test('a config has all its files, those of narrower configs too', async () => {
  const configs = [
    { config_name: 'all', data_files: '*.parquet' },
    { config_name: 'one', data_files: 'a.parquet' },
  ]
  const paths = ['a.parquet', 'b.parquet']
  expect(await listed(paths, { configs }, { config: 'all', split: 'train' })).toEqual(paths)
})

test('with no card, files that fit no split are named, and the remedy takes them in', async () => {
  const paths = ['train.parquet', 'extra.parquet']
  expect(await listed(paths)).toEqual([
    paths[0],
    expect.stringContaining('1 file whose name fits no split, such as extra.parquet'),
  ])
  expect(await listed(paths, undefined, { path: '**' })).toEqual(paths)
})
