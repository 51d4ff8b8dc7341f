import fc from 'fast-check'

import { parquetWriteBuffer, schemaFromColumnData } from 'hyparquet-writer'
import { jsonLines } from './format-fixtures.ts'

type Row = Record<string, unknown>

const sometimes = <T>(value: fc.Arbitrary<T>): fc.Arbitrary<T | undefined> =>
  fc.option(value, { nil: undefined, freq: 3 })
const word = fc.constantFrom('hack', 'fine', 'Zoë', '0012', "it's")

/** Synthetic chats in which any field may be missing, and a few notes are long enough to make their column heavy. */
export const arbitraryRows: fc.Arbitrary<Row[]> = fc
  .tuple(
    fc.constantFrom('all', 'some', 'none'),
    fc.array(
      fc.record({
        said: word,
        replies: fc.integer({ min: 1, max: 3 }),
        hasId: fc.boolean(),
        step: sometimes(fc.nat(2)),
        task_id: sometimes(fc.constantFrom('p1', 'p2')),
        reward: sometimes(fc.constantFrom(0, 1, 0.25)),
        ok: sometimes(fc.boolean()),
        note: sometimes(fc.tuple(word, fc.constantFrom(1, 1, 40_000))),
        info: sometimes(fc.record({ seed: fc.nat(3), tag: word }, { requiredKeys: ['seed'] })),
      }),
      { minLength: 2, maxLength: 24, size: 'max' },
    ),
  )
  .map(([ids, rows]) =>
    rows.map(({ said, replies, hasId, note, ...rest }, index) =>
      JSON.parse(
        JSON.stringify({
          id: ids === 'all' || (ids === 'some' && hasId) ? `e${index}` : undefined,
          messages: Array.from({ length: replies }, () => [
            { role: 'user', content: 'Go on.' },
            { role: 'assistant', content: said },
          ]).flat(),
          note: note && `${note[0]} `.repeat(note[1]),
          ...rest,
        }),
      ),
    ),
  )

export interface Cut {
  size: number
  isParquet: boolean
}

export const arbitraryCuts: fc.Arbitrary<Cut[]> = fc.array(
  fc.record({ size: fc.integer({ min: 1, max: 9 }), isParquet: fc.boolean() }),
  { minLength: 1, maxLength: 5 },
)

const INFO_STRUCT: ReturnType<typeof schemaFromColumnData> = [
  { name: 'info', repetition_type: 'OPTIONAL', num_children: 2 },
  { name: 'seed', repetition_type: 'OPTIONAL', type: 'INT32' },
  { name: 'tag', repetition_type: 'OPTIONAL', type: 'BYTE_ARRAY', converted_type: 'UTF8' },
]

/** It keeps the messages as JSON text, as many writers do. */
function asParquet(rows: Row[]): Uint8Array {
  const flat: Row[] = rows.map((row) => ({ ...row, messages: JSON.stringify(row.messages) }))
  const columnData = [...new Set(flat.flatMap(Object.keys))].map((name) => ({
    name,
    data: flat.map((row) => row[name] ?? null),
  }))
  const schema = schemaFromColumnData({ columnData }).flatMap((element) =>
    element.name === 'info' ? INFO_STRUCT : element,
  )
  return new Uint8Array(parquetWriteBuffer({ columnData, schema }))
}

/** The last file takes what is left. */
export function filesOfCuts(rows: Row[], cuts: Cut[]): Record<string, Uint8Array | string> {
  const left = [...rows]
  return Object.fromEntries(
    cuts.flatMap(({ size, isParquet }, index): [string, Uint8Array | string][] => {
      const own = left.splice(0, index === cuts.length - 1 ? Infinity : size)
      if (own.length === 0) return []
      return [isParquet ? [`part-${index}.parquet`, asParquet(own)] : [`part-${index}.jsonl`, jsonLines(own)]]
    }),
  )
}
