import type { JsonObject } from '../../lib/json.ts'
import { asObject } from '../../lib/loose.ts'
import { folderName, folderOf } from '../../lib/paths.ts'
import { troubleOf, type Trouble } from '../../lib/user-error.ts'
import { recordsOf, type Folder } from '../../table/records.ts'
import type { Gathered, Unpacked } from '../adapter.ts'
import { readReferred } from './references.ts'

const RESULT = 'result.json'
const CONFIG = 'config.json'
const TRAJECTORY = 'agent/trajectory.json'
/** Where mini-swe-agent leaves its own, which Harbor doesn't always convert. */
const OTHER_TRAJECTORY = 'agent/mini-swe-agent.trajectory.json'
const TEXTS = {
  verifier_output: 'verifier/test-stdout.txt',
  verifier_errors: 'verifier/test-stderr.txt',
  exception: 'exception.txt',
}
const FILES = [RESULT, TRAJECTORY, OTHER_TRAJECTORY, CONFIG, ...Object.values(TEXTS)]

/** A job has a result and a config too, so those alone make a trial only if they name one. */
export async function findTrials(folder: Folder): Promise<Gathered[]> {
  const holding = (file: string): string[] => folder.named(file).map((path) => path.slice(0, -file.length))
  const trials = new Set([TRAJECTORY, OTHER_TRAJECTORY, TEXTS.verifier_output].flatMap(holding))
  for (const root of new Set([RESULT, CONFIG].flatMap(holding))) {
    if (!trials.has(root) && (/__\w{7}\/$/.test(root) || (await namesATrial(root, folder)))) trials.add(root)
  }
  return [...trials].map((root) => {
    const members = FILES.map((file) => root + file).filter(folder.has)
    return { folder: root, path: members[0]!, members, unpack: (files) => readTrial(root, files) }
  })
}

async function namesATrial(root: string, folder: Folder): Promise<boolean> {
  const path = [root + CONFIG, root + RESULT].find(folder.has)!
  return 'trial_name' in asObject(await folder.json(path).catch(() => undefined))
}

/** One record with all that the replay shows. A file that can't be read leaves the rest of the trial usable. */
async function readTrial(root: string, folder: Folder): Promise<Unpacked> {
  const faults: Trouble[] = []
  const optional = async <T>(file: string, read: (path: string) => Promise<T>): Promise<T | undefined> => {
    try {
      return folder.has(root + file) ? await read(root + file) : undefined
    } catch (error) {
      return void faults.push(troubleOf(error))
    }
  }
  const trajectoryFile = folder.has(root + TRAJECTORY) ? TRAJECTORY : OTHER_TRAJECTORY
  const [result, trajectory, ...texts] = await Promise.all([
    optional(RESULT, folder.json),
    optional(trajectoryFile, folder.json),
    ...Object.values(TEXTS).map((file) => optional(file, folder.text)),
  ])
  const referred = await readReferred(root + trajectoryFile, trajectory, folder)
  faults.push(...referred.faults)
  const record: JsonObject = {
    trial_folder: folderName(root),
    job_folder: folderName(folderOf(root.slice(0, -1))),
    trial_result: result ?? { config: await optional(CONFIG, folder.json) },
    // Harbor writes the result last, whatever became of the trial.
    ...(![RESULT, TEXTS.exception].some((file) => folder.has(root + file)) && { is_running: true }),
    trajectory: trajectory ?? null,
    referred_trajectories: referred.trajectories,
    ...Object.fromEntries(Object.keys(TEXTS).map((name, index) => [name, texts[index] ?? null])),
    unread: faults.map(({ message }) => message),
  }
  return { records: recordsOf([record]), claims: referred.paths, faults }
}
