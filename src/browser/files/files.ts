import type { Remote } from '../../lib/rpc.ts'
import { WorkerClient } from '../../lib/worker-client.ts'
import type { FilesApi } from './files.worker.ts'

const IDLE_MS = 20_000

let worker: WorkerClient<FilesApi> | undefined
let idleTimer: ReturnType<typeof setTimeout> | undefined

/** Writes files away from the page. The worker ends when it has been idle, which gives its memory back. */
export function withFileWorker<T>(use: (api: Remote<FilesApi>) => Promise<T>): Promise<T> {
  const own = (worker ??= new WorkerClient<FilesApi>(
    new Worker(new URL('./files.worker.ts', import.meta.url), { type: 'module' }),
    'writes files',
  ))
  const end = (): void => {
    own.end()
    if (worker === own) worker = undefined
  }
  clearTimeout(idleTimer)
  const result = own.call(use)
  result.then(() => (idleTimer = setTimeout(() => own.isIdle && end(), IDLE_MS)), end)
  return result
}
