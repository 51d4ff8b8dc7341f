// A stand-in for a trainer. For each line on standard input it writes one step of a synthetic run that learns.
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout } from 'node:timers/promises'
import { chat, jsonLines } from './format-fixtures.ts'

const ROLLOUTS = 8
const STEPS_A_FILE = 3

let step = 0
for await (const _ of createInterface(process.stdin)) {
  const rows = Array.from({ length: ROLLOUTS }, (__, rollout) => {
    const { messages } = chat(`rollout ${rollout} of step ${step}`)
    return { step, task_id: `p${rollout % 2}`, reward: rollout < step ? 1 : 0, messages }
  })
  const [path, text] = [join(process.argv[2]!, `part_${Math.floor(step / STEPS_A_FILE)}.jsonl`), jsonLines(rows)]
  // A buffered writer stops wherever its buffer was full.
  appendFileSync(path, text.slice(0, -40))
  await setTimeout(150)
  appendFileSync(path, text.slice(-40))
  step++
}
