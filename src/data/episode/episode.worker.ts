import { expose, wrap } from '../../lib/rpc.ts'
import { openParquet } from '../../sources/parquet/parquet-table.ts'
import type { BytesApi } from '../dataset/dataset.worker.ts'
import { RowSession } from './row-session.ts'

let session: RowSession | undefined
let bytesRead = 0

const api = {
  async open(name: string, size: number, row: number, port: MessagePort): Promise<void> {
    const remote = wrap<BytesApi>(port)
    const read = (start: number, end: number): Promise<Uint8Array> => {
      bytesRead += end - start
      return remote.read(start, end)
    }
    session?.close()
    session = undefined
    bytesRead = 0
    session = new RowSession(await openParquet(name, { size, read }), row)
  },

  get session(): RowSession {
    return session!
  },

  bytesRead: (): number => bytesRead,
}

export type EpisodeApi = typeof api

expose(api)
