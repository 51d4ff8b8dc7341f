import 'fake-indexeddb/auto'
import { expect, test, vi } from 'vitest'
import { Cache } from './cache.ts'

const entry = (bytes) => ({ bytes })

test('the least recently used copies make room, and one that could never fit evicts nothing', async () => {
  let now = 0
  vi.spyOn(Date, 'now').mockImplementation(() => ++now)
  const cache = new Cache(1000)
  await cache.put(new Map([['a', entry(400)]]))
  await cache.put(new Map([['b', entry(400)]]))
  await cache.get('a')
  await cache.put(new Map([['c', entry(400)]]))
  await cache.put(new Map([['huge', entry(2000)]]))
  const held = await Promise.all(['a', 'b', 'c', 'huge'].map(async (key) => (await cache.get(key)) !== undefined))
  expect(held).toEqual([true, false, true, false])
  expect(await cache.bytes()).toBeLessThanOrEqual(1000)
})
