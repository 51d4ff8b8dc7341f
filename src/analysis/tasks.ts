import { hash } from '../lib/hash.ts'
import { toJson } from '../lib/json.ts'
import type { FindQuery } from '../episode/find.ts'
import { measurer } from './measures.ts'
import { sampler, type SampleOptions } from './samples.ts'
import type { Piece, Visitor } from '../dataset/scan/job.ts'
import { searcher } from './search.ts'

/** Labels hold it, so what goes into it must never change. */
function hasher(): Visitor<string, undefined> {
  return { drain: () => undefined, visit: async (row) => hash(toJson(await row.wholeRecord())) }
}

export type Task =
  | { kind: 'search'; query: FindQuery }
  | { kind: 'measures' }
  | { kind: 'samples'; options: SampleOptions }
  | { kind: 'hashes' }

interface Visitors {
  search: ReturnType<typeof searcher>
  measures: ReturnType<typeof measurer>
  samples: ReturnType<typeof sampler>
  hashes: ReturnType<typeof hasher>
}

export type PieceOf<T extends Task> =
  Visitors[T['kind']] extends Visitor<infer Result, infer Extra> ? Piece<Result, Extra> : never

export function visitorOf(task: Task): Visitor<unknown, unknown> {
  if (task.kind === 'search') return searcher(task.query)
  if (task.kind === 'samples') return sampler(task.options)
  return task.kind === 'measures' ? measurer() : hasher()
}
