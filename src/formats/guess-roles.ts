import type { Field, Roles } from '../model/table.ts'

const TEXT_OR_INTEGER: Field['kind'][] = ['text', 'integer']
const NUMBER: Field['kind'][] = ['number', 'integer']
const NUMBER_OR_FLAG: Field['kind'][] = [...NUMBER, 'boolean']

/** For formats that leave the other columns to the producer: the names that producers use, likeliest first. */
export function guessRoles(fields: Pick<Field, 'name' | 'kind'>[]): Roles {
  // "Task ID", "taskId" and "task_id" are one name.
  const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '')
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
    score: find(NUMBER_OR_FLAG, 'reward', 'score', 'final_score', 'resolved', 'passed', 'correct'),
    passed: find(NUMBER_OR_FLAG, 'passed', 'resolved', 'correct', 'success'),
    referenceScore: find(NUMBER, 'reference_score'),
    cost: find(NUMBER, 'cost_usd', 'cost'),
    harness: find(['text'], 'harness'),
    trainedOn: find(['boolean'], 'trained_on'),
    model,
  }
}
