import type { Field, Roles } from '../model/table.ts'

const TEXT_OR_INTEGER: Field['kind'][] = ['text', 'integer']
const NUMERIC: Field['kind'][] = ['number', 'integer', 'boolean']

/** For formats that leave the other columns to the producer: the names that producers use, likeliest first. */
export function guessRoles(fields: Field[]): Roles {
  const find = (kinds: Field['kind'][], ...names: string[]): string | undefined =>
    names
      .map((name) => fields.find((field) => field.name.toLowerCase() === name && kinds.includes(field.kind))?.name)
      .find((name) => name !== undefined)
  const model = find(['text'], 'model', 'model_name')
  const run = find(TEXT_OR_INTEGER, 'run', 'run_id', 'run_name', 'experiment') ?? model
  return {
    id: find(TEXT_OR_INTEGER, 'id', 'trial_name', 'episode_id', 'trajectory_id', 'conversation_id', 'uuid'),
    run: run === undefined ? undefined : [run],
    step: find(['integer'], 'step', 'global_step', 'training_step'),
    problem: find(TEXT_OR_INTEGER, 'task_id', 'problem_id', 'instance_id', 'example_id', 'pid'),
    score: find(NUMERIC, 'reward', 'score', 'final_score', 'resolved', 'passed', 'correct'),
    passed: find(['boolean'], 'passed', 'resolved', 'correct', 'success'),
    trainedOn: find(['boolean'], 'trained_on'),
    model,
  }
}
