import { expose, wrap } from '../../lib/rpc.ts'
import { sizeOf } from '../../table/column-collector.ts'
import type { RowTable } from '../../table/table.ts'
import { openContainer } from '../../containers/container.ts'
import { tableOfStored } from '../../dataset/stored-records.ts'
import type { RowApi } from '../dataset/dataset.worker.ts'
import { RowSession } from './row-session.ts'

let session: RowSession | undefined
let bytesRead = 0

const api = {
  async open(name: string, row: number, port: MessagePort): Promise<void> {
    session?.close()
    session = undefined
    bytesRead = 0
    const remote = wrap<RowApi>(port)
    const opened = await remote.open()
    if ('size' in opened) {
      const read = (start: number, end: number): Promise<Uint8Array> => {
        bytesRead += end - start
        return remote.read(start, end)
      }
      const { table } = (await openContainer(name, { size: opened.size, read })) as { table: RowTable }
      session = new RowSession(table, row)
    } else {
      const { content } = opened
      bytesRead = content instanceof Uint8Array ? content.length : sizeOf(content)
      session = new RowSession(tableOfStored(name, opened), 0)
    }
  },

  get session(): RowSession {
    return session!
  },

  bytesRead: (): number => bytesRead,
}

export type EpisodeApi = typeof api

expose(api)
