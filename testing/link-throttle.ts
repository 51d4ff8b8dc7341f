import { setTimeout as sleep } from 'node:timers/promises'

/** One network link that all replies share. */
export class LinkThrottle {
  private readonly bytesPerMs: number
  private readonly roundTripMs: number
  private freeAt = 0

  constructor(megabitsPerSecond: number, roundTripMs: number) {
    this.bytesPerMs = (megabitsPerSecond * 1e6) / 8 / 1000
    this.roundTripMs = roundTripMs
  }

  roundTrip(): Promise<void> {
    return sleep(this.roundTripMs)
  }

  /** Waits until the link has carried these bytes. */
  async carry(bytes: number): Promise<void> {
    // Timers fire late. Letting the link make up a few milliseconds keeps the rate true.
    this.freeAt = Math.max(this.freeAt, performance.now() - 3) + bytes / this.bytesPerMs
    const wait = this.freeAt - performance.now()
    if (wait >= 1) await sleep(wait)
  }
}
