import { expect, test } from 'vitest'
import { DataServer } from '../../testing/data-server.ts'
import { FileAccess } from './file-access.ts'
import { HttpSource } from './http-source.ts'
import { plainEndpoint } from './request.ts'

test('a file that has grown is read on, and a longer one in its place is not', async () => {
  const server = await new DataServer().start()
  const source = new HttpSource(plainEndpoint(server.put('run.jsonl', 'first\nsecond\n')))
  const read = async (start, end) => Buffer.from(await source.read(start, end, new FileAccess().context())).toString()
  expect(await read(0, 13)).toBe('first\nsecond\n')
  server.put('run.jsonl', 'first\nsecond\nthird\n')
  expect(await read(6, 12)).toBe('second')
  server.put('run.jsonl', 'other\nlines!\nthird\nfourth\n')
  await expect(read(6, 12)).rejects.toThrow('has changed since it was opened')
  await server.close()
})
