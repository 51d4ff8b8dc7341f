import type { Field, Roles, RowTable } from '../table/table.ts'
import { holdsNumbers } from './score-text.ts'

const TEXT_OR_INTEGER: Field['kind'][] = ['text', 'integer']
const NUMBER: Field['kind'][] = ['number', 'integer']
const NUMBER_OR_FLAG: Field['kind'][] = [...NUMBER, 'boolean']
const SCORES = ['reward', 'score', 'final_score']

/** "Task ID", "taskId" and "task_id" are one name. */
const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '')

/** For formats that leave the other columns to the producer: the names that producers use, likeliest first. */
export async function guessRoles(given: Pick<Field, 'name' | 'kind'>[], table: RowTable): Promise<Roles> {
  const doubtful = given.flatMap(({ name, kind }) =>
    kind === 'text' && SCORES.map(plain).includes(plain(name)) ? name : [],
  )
  const stored = doubtful.length > 0 ? await table.readColumns(doubtful) : []
  const numeric = doubtful.filter((_, index) => holdsNumbers(stored[index]!))
  const fields = given.map(({ name, kind }) => ({ name, kind: numeric.includes(name) ? 'number' : kind }))
  const find = (kinds: Field['kind'][], ...names: string[]): string | undefined =>
    names
      .map((name) => fields.find((field) => plain(field.name) === plain(name) && kinds.includes(field.kind))?.name)
      .find((name) => name !== undefined)
  const model = find(['text'], 'model', 'model_name')
  const run = find(TEXT_OR_INTEGER, 'run', 'run_id', 'run_name', 'experiment') ?? model
  return {
    id: find(TEXT_OR_INTEGER, 'id', 'trial_name', 'episode_id', 'trajectory_id', 'conversation_id', 'uuid'),
    run: run === undefined ? undefined : [run],
    step: find(['integer'], 'step', 'global_step', 'training_step'),
    problem: find(TEXT_OR_INTEGER, 'task_id', 'problem_id', 'instance_id', 'example_id', 'pid', 'problem', 'task'),
    score: find(NUMBER_OR_FLAG, ...SCORES, 'resolved', 'passed', 'correct'),
    passed: find(NUMBER_OR_FLAG, 'passed', 'resolved', 'correct', 'success'),
    referenceScore: find(NUMBER, 'reference_score'),
    cost: find(NUMBER, 'cost_usd', 'cost'),
    harness: find(['text'], 'harness'),
    category: find(['text'], 'domain', 'category', 'subject', 'data_source'),
    heldOut: find(['boolean'], 'held_out'),
    trainedOn: find(['boolean'], 'trained_on'),
    model,
  }
}
