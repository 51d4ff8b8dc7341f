import { at, range } from '../../scripts/sample/arrays.ts'
import { escapeText } from './escaped-json.ts'
import { FastRandom } from './fast-random.ts'

// The variety of these lists sets the compression ratio, so measure it again after changing them.
const OPENERS = 'Perhaps,Suppose,Now,Hmm,Recall that,It seems,I doubt,Clearly,In that case,So far'.split(',')
const QUALITIES = 'sparse dense cheapest widest stale leftmost unused partial second outer'.split(' ')
const THINGS = (
  'route bucket frontier column vertex window cluster penalty schedule layer offset seed ' +
  'candidate boundary table stack batch label segment estimate capacity pivot tour block'
).split(' ')
const VERBS = 'exceeds replaces covers delays shrinks follows doubles blocks touches reuses skips repairs'.split(' ')
const LINKS = 'while,although,until,and then,provided that,whereas,only if,as soon as'.split(',')
const NOTATION = ['O(m √n)', 'map<int, int>', '`cost[u][v]`', 'k ≥ 2³⁰', '$2^k$', '路径', '"TLE"', 'a && !b']
const ENDINGS = ['. ', '. ', '. ', '; ', '? ', '.\n\n']

/** Pieces laid end to end, so that text of any length is one slice that splits no escape. */
class Corpus {
  private readonly text: string
  private readonly starts = [0]

  constructor(pieces: string[]) {
    const escaped = pieces.map(escapeText)
    this.text = escaped.join('')
    for (const piece of escaped) this.starts.push(at(this.starts, -1) + piece.length)
  }

  /** About `length` characters, and at least one piece. */
  take(random: FastRandom, length: number): string {
    const pieces = this.starts.length - 1
    const count = Math.max(1, Math.round((length * pieces) / this.text.length))
    const first = random.int(0, pieces - count)
    return this.text.slice(at(this.starts, first), at(this.starts, first + count))
  }
}

/** Synthetic filler, escaped for JSON. Far larger than a codec's window, so reuse doesn't flatter compression. */
export interface TextPool {
  prose: Corpus
  logLines: Corpus
  functions: string[]
}

export function buildTextPool(): TextPool {
  const random = new FastRandom('text pool')
  return {
    prose: new Corpus(range(250_000).map(() => sentence(random))),
    logLines: new Corpus(range(200_000).map(() => logLine(random))),
    functions: range(20_000).map(() => escapeText(cppFunction(random))),
  }
}

function subject(random: FastRandom): string {
  if (random.chance(0.03)) return random.pick(NOTATION)
  if (random.chance(0.38)) return `${random.pick(THINGS)} ${random.int(0, 99_999)}`
  return `${random.pick(['the', 'one', 'any', 'my'])} ${random.pick(QUALITIES)} ${random.pick(THINGS)}`
}

function clause(random: FastRandom): string {
  return `${subject(random)} ${random.pick(VERBS)} ${subject(random)}`
}

function sentence(random: FastRandom): string {
  const condition = random.chance(0.5) ? ` ${random.pick(LINKS)} ${clause(random)}` : ''
  return `${random.pick(OPENERS)} ${clause(random)}${condition}${random.pick(ENDINGS)}`
}

function logLine(random: FastRandom): string {
  return `seed=${random.int(0, 999)} cost=${random.between(0, 1000).toFixed(4)}\n`
}

function cppFunction(random: FastRandom): string {
  const thing = random.pick(THINGS)
  return [
    `// ${sentence(random).trim()}`,
    `double ${random.pick(QUALITIES)}_${thing}_${random.int(0, 9999)}(const State& state) {`,
    `  double total = ${random.next().toFixed(3)};`,
    `  for (const auto& ${thing} : state.items)`,
    `    total = ${random.pick(['min', 'max'])}(total, ${thing}.weight * ${random.int(2, 500)} - ${random.int(1, 9999)}.0);`,
    '  return total;',
    '}\n\n',
  ].join('\n')
}
