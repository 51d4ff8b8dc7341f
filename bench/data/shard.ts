import { compress as compressZstd, init as loadZstd } from '@bokuweb/zstd-wasm'
import { fileWriter, ParquetWriter, type ColumnSource, type SchemaElement } from 'hyparquet-writer'
import { compressSync as compressSnappy } from 'snappy'
import { COLUMNS, type ColumnType, type Row } from './columns.ts'

/** `hub` imitates the `datasets` library; `plain-zstd` imitates pyarrow's `write_table`. */
export type Layout = 'hub' | 'plain-zstd'

// The writer ends a page before the value that would pass this, which leaves about 1.4 MB a page.
const PAGE_LIMIT_BYTES = 1_900_000
const PYARROW_ZSTD_LEVEL = 1

const TEXT = { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } } as const
const PARQUET_TYPES: Record<ColumnType, Omit<SchemaElement, 'name'>> = {
  string: TEXT,
  json: TEXT,
  int32: { type: 'INT32' },
  int64: { type: 'INT64' },
  float64: { type: 'DOUBLE' },
  bool: { type: 'BOOLEAN' },
}
const NAMES = Object.keys(COLUMNS) as (keyof Row)[]
const SCHEMA: SchemaElement[] = [
  { name: 'schema', num_children: NAMES.length },
  ...NAMES.map((name): SchemaElement => ({ name, repetition_type: 'OPTIONAL', ...PARQUET_TYPES[COLUMNS[name]] })),
]

/** Stands in for the Arrow schema and size statistics, so that a footer is no cheaper to fetch than pyarrow's. */
const FOOTER_PADDING_BYTES: Record<Layout, number> = { hub: 12_000, 'plain-zstd': 8_000 }

// Once only: loading it again leaves its functions bound to the earlier memory.
const zstdLoaded = loadZstd()

export async function writeShard(path: string, rows: Row[], rowGroupSize: number, layout: Layout): Promise<void> {
  await zstdLoaded
  const writer = new ParquetWriter({
    writer: fileWriter(path),
    schema: SCHEMA,
    codec: layout === 'hub' ? 'SNAPPY' : 'ZSTD',
    compressors: {
      SNAPPY: (bytes) => compressSnappy(bytes),
      ZSTD: (bytes) => compressZstd(bytes, PYARROW_ZSTD_LEVEL),
    },
    kvMetadata: [{ key: 'synthetic_padding', value: ' '.repeat(FOOTER_PADDING_BYTES[layout]) }],
  })
  const columnData = NAMES.map((name) => toColumn(name, rows, layout))
  await writer.write({ columnData, rowGroupSize, pageSize: PAGE_LIMIT_BYTES })
  await writer.finish()
}

function toColumn(name: keyof Row, rows: Row[], layout: Layout): ColumnSource {
  const isHeavy = COLUMNS[name] === 'json'
  // With no page index, pyarrow puts a row group's whole text into one dictionary page.
  const isPlain = COLUMNS[name] === 'bool' || (isHeavy && layout === 'hub')
  return {
    name,
    data: rows.map((row) => row[name]),
    encoding: isPlain ? 'PLAIN' : 'RLE_DICTIONARY',
    statistics: !isHeavy,
    offsetIndex: layout === 'hub',
  }
}
