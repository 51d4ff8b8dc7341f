import { expect, test } from 'vitest'
import { assignConfigs, assignConverted, readCard } from './configs.ts'

const listed = (memberships) => [...memberships].map(([path, { config, split }]) => `${config}/${split} ${path}`)

test('the card may give a string, a list or splits, inside a folder', async () => {
  const card = await readCard(
    [
      '---',
      'configs:',
      '- {config_name: all, data_files: "**.pq"}',
      '- {config_name: one, data_files: ["a/x (1).pq"]}',
      '- {config_name: two, data_dir: b, data_files: [{split: 0921_pool, path: ["t-*", "u[0-9].pq"]}]}',
      '- {config_name: three, data_dir: c/}',
      '---',
    ].join('\r\n'),
  )
  const paths = ['a/x (1).pq', 'b/t-1.pq', 'b/u2.pq', 'b/other.pq', 'c/test.pq', '.hidden/x.pq']
  expect(listed(assignConfigs(paths, card))).toEqual([
    'one/train a/x (1).pq',
    'two/0921_pool b/t-1.pq',
    'two/0921_pool b/u2.pq',
    'all/train b/other.pq',
    'three/test c/test.pq',
  ])
})

test.each([
  [
    ['data/z-00000-of-00001.pq', 'data/test-00000-of-00001.pq', 'train.pq'],
    ['test data/test-00000-of-00001.pq', 'z data/z-00000-of-00001.pq'],
  ],
  [
    ['my_dev/train.pq', 'training/a.pq', 'contest/a.pq'],
    ['train training/a.pq', 'validation my_dev/train.pq'],
  ],
  [
    ['eval2.pq', 'x-train.pq', 'latest.pq'],
    ['train x-train.pq', 'test eval2.pq'],
  ],
  [['a.pq', '__cache/b.pq'], ['train a.pq']],
])('without a card, the first rule that matches decides: %j', (paths, expected) => {
  expect(listed(assignConfigs(paths, undefined))).toEqual(expected.map((entry) => `default/${entry}`))
})

test('the converted branch names config and split in its folders', () => {
  expect(listed(assignConverted(['c/partial-train-part2/0000.pq']))).toEqual(['c/train c/partial-train-part2/0000.pq'])
})
