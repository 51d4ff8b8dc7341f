import { basename, resolve } from 'node:path'
import { watch } from 'chokidar'
import { isHidden } from '../../lib/paths.ts'
import { messageOf } from '../../lib/user-error.ts'
import { warn } from '../terminal.ts'

const POLL_SECONDS = 0.7
/** A watcher hears nothing of another computer's writes, or of where a link leads. */
const UNPROMPTED_SECONDS = 10

/** Says when the given paths are worth looking through again. */
export class Watcher {
  private hasHeard = false
  private lookedAt = -Infinity
  private seconds = POLL_SECONDS

  /** If it `polls`, it goes by the clock alone. */
  constructor(paths: string[], polls: boolean) {
    if (polls) return
    const roots = new Set(paths.map((path) => resolve(path)))
    const hear = (): void => void (this.hasHeard = true)
    // A folder's watch reports on its files too, and one for each of thousands would use up the system's.
    const watcher = watch([...roots], {
      ignoreInitial: true,
      ignored: (path, stats) =>
        !roots.has(resolve(path)) && (stats?.isFile() === true || isHidden(`${basename(path)}/`)),
    })
    watcher.on('raw', hear).on('all', hear)
    watcher.on('ready', () => {
      this.seconds = watcher.closed ? this.seconds : UNPROMPTED_SECONDS
      hear()
    })
    watcher.on('error', (error) => {
      if (!watcher.closed) warn(`The files can't be watched (${messageOf(error)}), so they are looked at every second.`)
      this.seconds = POLL_SECONDS
      void watcher.close()
    })
  }

  /** True once for each time that it is. */
  isDue(): boolean {
    if (!this.hasHeard && performance.now() - this.lookedAt < 1000 * this.seconds) return false
    this.hasHeard = false
    this.lookedAt = performance.now()
    return true
  }
}
