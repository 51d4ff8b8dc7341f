import type { JsonObject } from '../../lib/json.ts'
import { asList, asNumber, asObject, asText } from '../../lib/loose.ts'
import { baseName } from '../../lib/paths.ts'
import type { Document } from '../../episode/episode.ts'
import { documentAdapter } from '../document-adapter.ts'
import { readTrajectory, type Transcript } from './trajectory.ts'
import { findTrials } from './trials.ts'

export const harbor = documentAdapter({
  format: 'Harbor',
  roles: {
    id: 'trial_name',
    run: ['job', 'agent', 'model'],
    problem: 'task',
    score: 'reward',
    passed: 'passed',
    model: 'model',
    harness: 'agent',
    cost: 'cost_usd',
    failureCause: 'exception',
  },
  featured: [
    'trial_name',
    'reward',
    'task',
    'exception',
    'status',
    'n_turns',
    'output_tokens',
    'seconds',
    'job',
    'agent',
    'model',
  ],
  gather: findTrials,
  matches: (has) => has('trial_result') && has('trajectory'),
  describe: (record) => ({ ...factsOf(record), n_turns: transcriptOf(record).turns.length }),

  toEpisode(record) {
    const { task, agent, model, reward, passed, exception, status } = factsOf(record)
    const isRunning = status === 'running'
    const transcript = transcriptOf(record)
    const raised = asObject(asObject(record.trial_result).exception_info)
    const document = (name: string, file: string, text: unknown, isKey: boolean): Document[] =>
      asText(text)?.trim() ? [{ name, file, text: asText(text)!, isKey }] : []
    return {
      facts: [task && `Problem ${task}`, agent, model].filter((fact): fact is string => Boolean(fact)),
      score: isRunning ? undefined : (reward ?? null),
      // An exception is no failure: a trial that timed out may still pass, and a cancelled one was never judged.
      verdict: { passed, isRunning, details: exception ? [`exception ${exception}`] : [] },
      ...transcript,
      submissions: [],
      documents: [
        ...document('Verifier output', 'test-stdout.txt', record.verifier_output, passed !== true),
        ...document('Verifier errors', 'test-stderr.txt', record.verifier_errors, passed !== true),
        ...document(
          'Exception',
          'exception.txt',
          record.exception ?? (raised.exception_traceback || raised.exception_message),
          passed !== true,
        ),
      ],
      warnings: [
        ...asList(record.unread).map(String),
        ...(record.trajectory == null && !isRunning
          ? ['This trial has no trajectory, so there are no turns to replay.']
          : []),
        ...transcript.warnings,
      ],
    }
  },
})

function transcriptOf(record: JsonObject): Transcript {
  return readTrajectory(record.trajectory, asObject(record.referred_trajectories))
}

interface Facts extends JsonObject {
  task?: string
  agent?: string
  model?: string
  reward?: number
  passed?: boolean
  exception?: string
  status: 'running' | 'finished'
}

function factsOf(record: JsonObject): Facts {
  const result = asObject(record.trial_result)
  const config = asObject(result.config)
  const [ran, asked, logged] = [result.agent_info, config.agent, asObject(record.trajectory).agent].map(asObject)
  const used = asObject(result.agent_result)
  const name = asText(result.trial_name ?? config.trial_name) ?? (asText(record.trial_folder) || undefined)
  const { reward: stated, ...others } = asObject(asObject(result.verifier_result).rewards)
  const [only, ...more] = Object.values(others)
  const reward = asNumber(stated ?? (more.length === 0 ? only : undefined))
  const model = asText(asObject(ran!.model_info).name ?? logged!.model_name ?? asked!.model_name)
  const [started, finished] = [result.started_at, result.finished_at].map((time) => Date.parse(asText(time) ?? ''))
  return {
    trial_name: name,
    reward,
    passed: reward === undefined ? undefined : reward >= 1,
    task: asText(result.task_name) ?? name?.replace(/__\w{7}$/, ''),
    exception: asText(asObject(result.exception_info).exception_type),
    status: record.is_running ? 'running' : 'finished',
    job: baseName(asText(config.trials_dir) ?? '') || asText(record.job_folder) || undefined,
    agent: asText(ran!.name ?? logged!.name ?? asked!.name),
    // A result will name it without its provider, and the trial should be in the same run before and after.
    model: record.is_running ? model?.replace(/^[^/]+\//, '') : model,
    source: asText(result.source),
    input_tokens: asNumber(used.n_input_tokens),
    output_tokens: asNumber(used.n_output_tokens),
    cost_usd: asNumber(used.cost_usd),
    seconds: Math.round((finished! - started!) / 1000) || undefined,
    started_at: asText(result.started_at),
    ...Object.fromEntries(Object.entries(others).map(([key, value]) => [`rewards.${key}`, asNumber(value)])),
  }
}
