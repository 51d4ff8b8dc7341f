import { parquetMetadata } from 'hyparquet'
import { ByteWriter } from 'hyparquet-writer'
import { writeMetadata } from 'hyparquet-writer/src/metadata.js'
import { expect, test } from 'vitest'
import { parquetOf, tableOf } from '../../../testing/fixtures.ts'

/** A small file whose footer claims otherwise. */
function withFooter(rows, edit) {
  const content = parquetOf(rows, {}, { statistics: false })
  const metadata = parquetMetadata(content)
  edit(metadata.row_groups[0], metadata.row_groups[0].columns[0].meta_data, metadata)
  const writer = new ByteWriter()
  writer.appendBytes(content.subarray(0, -metadata.metadata_length - 8))
  writeMetadata(writer, metadata)
  writer.appendBytes(new TextEncoder().encode('PAR1'))
  return tableOf(new Uint8Array(writer.getBuffer()))
}

const two = [{ text: 'a' }, { text: 'b' }]

test('too many rows, or too large a row group, are refused from the footer', async () => {
  await expect(withFooter(two, (group) => (group.num_rows = 10n ** 9n))).rejects.toThrow(
    '1,000,000,000 rows; the limit is 5,000,000',
  )
  await expect(withFooter(two, (_, chunk) => (chunk.total_uncompressed_size = 5n * 10n ** 9n))).rejects.toThrow(
    '5 GB in one row group; the limit is 4 GB',
  )
})

test('deep nesting is refused from the footer', async () => {
  const nest = (_, chunk, metadata) => {
    const groups = Array.from({ length: 150 }, () => ({ name: 'g', num_children: 1, repetition_type: 'REQUIRED' }))
    metadata.schema.splice(1, 0, ...groups)
    chunk.path_in_schema = [...groups.map(({ name }) => name), 'text']
  }
  await expect(withFooter(two, nest)).rejects.toThrow('nests 151 levels deep; the limit is 100')
})

test('a row is refused before its download if its cell, or what must be decoded for it, is too large', async () => {
  const cell = await withFooter([two[0]], (_, chunk) => (chunk.total_uncompressed_size = 500_000_000n))
  await expect(cell.readRow(0, ['text'])).rejects.toThrow(
    '"text" cell in row 1 of fixture is 500 MB; the limit is 400 MB',
  )
  const group = await withFooter(two, (_, chunk) => (chunk.total_uncompressed_size = 2_000_000_000n))
  await expect(group.readRow(1, ['text'])).rejects.toThrow('would decode 2 GB; the limit is 1 GB')
})
