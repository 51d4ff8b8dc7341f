import { Random, sha1 } from '../../scripts/sample/random.ts'

/** Hashes the seed once instead of once a draw, as the benchmark needs tens of millions of draws. */
export class FastRandom extends Random {
  private state: number

  constructor(seed: string) {
    super(seed)
    this.state = Number.parseInt(sha1(seed).slice(0, 8), 16)
  }

  /** SplitMix32. */
  override next(): number {
    this.state = (this.state + 0x9e3779b9) | 0
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad)
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97)
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32
  }

  between(low: number, high: number): number {
    return low + this.next() * (high - low)
  }

  exponential(mean: number): number {
    return -mean * Math.log(1 - this.next())
  }
}
