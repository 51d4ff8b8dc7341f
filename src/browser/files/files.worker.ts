import { parquetWriteBuffer } from 'hyparquet-writer'
import type { LightColumn } from '../../formats/light-columns.ts'
import { expose } from '../../lib/rpc.ts'
import { columnSource } from '../../dataset/slim.ts'
import { tableFile } from '../../analysis/table-file.ts'

const api = {
  tableFile,
  parquetOf: (columns: LightColumn[]): Uint8Array =>
    new Uint8Array(
      parquetWriteBuffer({ columnData: columns.map(columnSource), statistics: false, codec: 'UNCOMPRESSED' }),
    ),
}

export type FilesApi = typeof api

expose(api)
