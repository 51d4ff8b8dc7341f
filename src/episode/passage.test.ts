import fc from 'fast-check'
import { expect, test } from 'vitest'
import { chunkBounds, passageOf } from './passage.ts'

const fold = { lines: 4, characters: 100 }
const lines = (count) => ({ text: Array.from({ length: count }, (_, n) => `line ${n + 1}`).join('\n'), runs: [] })

test('a fold says exactly how much it hides', () => {
  const { head, hiddenLines, hiddenCharacters } = passageOf(lines(50), fold)
  expect(head.text).toBe('line 1\nline 2\nline 3\nline 4')
  expect(hiddenLines).toBe(46)
  expect(head.text.length + hiddenCharacters).toBe(lines(50).text.length)
})

test('a text barely over the fold is shown whole', () => {
  expect(passageOf(lines(6), fold).hiddenCharacters).toBe(0)
})

test('chunks are small, cover the text, and split no character', () => {
  const stretch = fc.tuple(fc.constantFrom('a', ' ', '\n', '😀', 'word '), fc.nat(5000))
  fc.assert(
    fc.property(fc.array(stretch, { maxLength: 5 }), (stretches) => {
      const text = stretches.map(([unit, count]) => unit.repeat(count)).join('')
      const bounds = chunkBounds(text)
      const chunks = bounds.slice(1).map((end, index) => text.slice(bounds[index], end))
      expect(chunks.join('')).toBe(text)
      expect(chunks.every((chunk) => chunk.length > 0 && chunk.length <= 4001 && chunk.isWellFormed())).toBe(true)
    }),
    { seed: 3 },
  )
})
