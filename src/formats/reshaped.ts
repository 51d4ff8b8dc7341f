// JSON documents that are a table in another shape.
import { isObject, type JsonObject } from '../lib/json.ts'
import { asList, asObject } from '../lib/loose.ts'
import { recordsOf } from '../table/records.ts'
import type { Adapter } from './adapter.ts'

export const reshaped: Adapter = {
  recognise: async () => undefined,
  async unpack({ table }) {
    if (table?.rowCount !== 1) return undefined
    const document = await table.readRow(0, [])
    const rows = pandasRows(document) ?? frontierRuns(document)
    return rows && { records: recordsOf(rows), isSelfContained: true }
  },
}

/** The default of pandas' `to_json()` is {column: {row number: value}}. */
function pandasRows(document: JsonObject): JsonObject[] | undefined {
  const columns = Object.entries(document)
  const labels = Object.keys(asObject(columns[0]?.[1]))
  const isColumn = (cells: unknown): boolean => isObject(cells) && Object.keys(cells).join() === labels.join()
  if (labels.length === 0 || !labels.every((label) => /^\d+$/.test(label)) || !Object.values(document).every(isColumn))
    return undefined
  return labels.map((label) => Object.fromEntries(columns.map(([name, cells]) => [name, asObject(cells)[label]])))
}

/** FrontierCS 2's `formal-results.json`, under the names that roles are guessed from. Its "run" is one attempt. */
function frontierRuns({ models, tasks, runs }: JsonObject): JsonObject[] | undefined {
  if (models == null || !('model_id' in asObject(asList(runs)[0]))) return undefined
  const taskOf = new Map(
    asList(tasks)
      .map(asObject)
      .map((task) => [task.task, task]),
  )
  return asList(runs)
    .map(asObject)
    .map(({ run_id: id, provider_cost_usd: cost, ...run }) => ({
      id,
      model: run.candidate_name ?? run.model_id,
      ...run,
      passed: run.verdict == null ? null : run.verdict === 'PASS',
      cost_usd: cost,
      category: taskOf.get(run.task)?.category,
      family: taskOf.get(run.task)?.family,
    }))
}
