// These find where JSON values begin and end in a stream of bytes. Whether a value is valid is for the parser to say.

export interface Span {
  start: number
  end: number
  /** Where it begins, counted from 1. */
  line: number
}

export interface Splitter {
  /** The values that end in this chunk, which begins at `offset`. */
  split(chunk: Uint8Array, offset: number): Span[]
  /** The value that is under way, if any. */
  open: Omit<Span, 'end'> | undefined
  /** Set at the end of a stream that stopped between two items of an array. */
  isInsideArray?: boolean
}

export const [NEWLINE, OPEN_LIST] = [10, 91]
const [SPACE, QUOTE, COMMA, BACKSLASH, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [32, 34, 44, 92, 93, 123, 125]

/** One value a line, so a broken one harms no other. */
export class LineSplitter implements Splitter {
  open: Omit<Span, 'end'>

  constructor(line = 1) {
    this.open = { start: 0, line }
  }

  split(chunk: Uint8Array, offset: number): Span[] {
    const spans: Span[] = []
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) {
      // A file may be millions of blank lines.
      if (offset + at > this.open.start) spans.push({ ...this.open, end: offset + at })
      this.open = { start: offset + at + 1, line: this.open.line + 1 }
    }
    return spans
  }
}

/** By brackets: values that follow one another over many lines, or the items of an array. */
export class BracketSplitter implements Splitter {
  open: Splitter['open']
  isInsideArray = false
  private depth = 0
  private line = 1
  private isInString = false
  private isEscaped = false

  split(chunk: Uint8Array, offset: number): Span[] {
    const spans: Span[] = []
    const close = (end: number): void => {
      if (this.open) spans.push({ ...this.open, end: offset + end })
      this.open = undefined
    }
    const hasBom = offset === 0 && chunk[0] === 0xef
    for (let at = hasBom ? 3 : 0; at < chunk.length; at++) {
      if (this.isInString && (at = this.endOfString(chunk, at)) === chunk.length) break
      const byte = chunk[at]!
      if (byte === NEWLINE) this.line++
      if (this.isInString) this.isInString = false
      else if (byte <= SPACE) continue
      else if (this.depth === 0 && byte === COMMA) close(at)
      else if (this.depth === 0 && byte === (this.isInsideArray ? CLOSE_LIST : OPEN_LIST)) {
        close(at)
        this.isInsideArray = !this.isInsideArray
      } else {
        this.open ??= { start: offset + at, line: this.line }
        if (byte === QUOTE) this.isInString = true
        else if (byte === OPEN_OBJECT || byte === OPEN_LIST) this.depth++
        else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --this.depth <= 0) {
          this.depth = 0
          close(at + 1)
        }
      }
    }
    return spans
  }

  /** A line break ends a string too: it can't be part of one, and a lost quote then spoils only its own line. */
  private endOfString(chunk: Uint8Array, from: number): number {
    let at = from + Number(this.isEscaped)
    for (; at < chunk.length; at++) {
      const byte = chunk[at]
      if (byte === BACKSLASH) at++
      else if (byte === QUOTE || byte === NEWLINE) break
    }
    this.isEscaped = at > chunk.length
    return Math.min(at, chunk.length)
  }
}
