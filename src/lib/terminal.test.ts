import fc from 'fast-check'
import { expect, test } from 'vitest'
import { renderTerminal } from './terminal.ts'

test.each([
  ['a progress line', ' 10%\r 50%\r100%\n', '100%\n'],
  ['a shorter overwrite', 'abcdef\rXY', 'XYcdef'],
  ['an erased line', 'abcdef\r\x1b[KXY', 'XY'],
  ['CRLF', 'a\r\nb\r\n', 'a\nb\n'],
  ['backspace', 'ab\bc', 'ac'],
  ['a title, NUL and cursor moves', '\x1b]0;title\x07a\0\x1b[3Ab\x1b[?25l', 'ab'],
  ['a cleared screen', 'before\x1b[2J 1%\r99%', 'before\n99%'],
  ["g++'s colours", '\x1b[01;31m\x1b[Kerror: \x1b[m\x1b[Kno', 'error: no'],
])('shows %s as a terminal does', (_, raw, shown) => {
  expect(renderTerminal(raw).text).toBe(shown)
})

test('colours cover exactly their text, through an overwrite too', () => {
  const { text, runs } = renderTerminal('plain \x1b[31mred\x1b[0m\nxxxx\r\x1b[38;5;196mhot')
  expect(runs.map((run) => [text.slice(run.start, run.end), run.color])).toEqual([
    ['red', 'red'],
    ['hot', 'rgb(255, 0, 0)'],
  ])
})

test('any input gives text with no escape left, and runs in order within it', () => {
  const piece = fc.constantFrom('\x1b', '[', ']', '31', ';', 'm', 'K', '2J', '\r', '\n', '\b', '\x07', '\0', 'x', '😀')
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 40, size: 'max' }), (raw) => {
      const { text, runs } = renderTerminal(raw)
      expect([...text].filter((character) => character < ' ' && character !== '\n')).toEqual([])
      const edges = [0, ...runs.flatMap((run) => [run.start, run.end]), text.length]
      expect(edges).toEqual(edges.toSorted((a, b) => a - b))
    }),
    { seed: 2, numRuns: 2000 },
  )
})
