import type { Agent } from '../agent.ts'
import type { Moves } from '../move.ts'
import type { Knob } from '../problems/problem.ts'
import { behaviourKey, type Program, rungOf } from '../program.ts'
import { BUILD_AND_RUN, readExample, runExample } from './running.ts'
import { submitAndReact } from './submitting.ts'

export interface Tweak {
  knob: Knob
  value: number
  reason: string | undefined
}

function tweaked(base: Program, { knob, value }: Tweak): Program {
  return { ...base, knobs: { ...base.knobs, [knob.name]: value } }
}

/** An untried change to one knob: a step that has a reason, or another lottery ticket. */
export function nextTweak(agent: Agent, base: Program): Tweak | undefined {
  const tweaks = rungOf(base).knobs.flatMap((knob): Tweak[] => {
    const index = knob.values.indexOf(base.knobs[knob.name] ?? Number.NaN)
    const isLottery = !knob.raise && !knob.lower
    return knob.values.flatMap((value, other) => {
      const reason = other === index + 1 ? knob.raise : other === index - 1 ? knob.lower : undefined
      return reason || (isLottery && other !== index) ? [{ knob, value, reason }] : []
    })
  })
  const untried = agent.random.shuffled(tweaks.filter((tweak) => !agent.tried.has(behaviourKey(tweaked(base, tweak)))))
  return (agent.random.chance(0.8) && untried.find((tweak) => tweak.reason)) || untried[0]
}

export function* tune(agent: Agent, base: Program, tweak: Tweak): Moves {
  const { knob, value } = tweak
  const onDisk = agent.file.program
  const program = { ...tweaked(base, tweak), trailer: onDisk.trailer }
  const changes = Object.entries(program.knobs).filter(([name, wanted]) => onDisk.knobs[name] !== wanted)
  const edits = changes.map(([name, wanted]) => `s/${name} = [0-9]*/${name} = ${wanted}/`)
  const undone = changes.filter(([name]) => name !== knob.name).map(([name, old]) => `${name} goes back to ${old}.`)
  const reason =
    tweak.reason ??
    agent.phrase(
      `The result depends on ${knob.name}, and another value costs only a turn.`,
      `Some of the remaining gap is luck, so a different ${knob.name} may land in a better optimum.`,
      `The judge's tests are fixed, so a lucky ${knob.name} keeps its provisional score.`,
      `Same method, new ${knob.name}: that separates the settings from the noise.`,
    )
  const say = agent.phrase(
    `Trying ${knob.name} = ${value}.`,
    `Changing ${knob.name} from ${base.knobs[knob.name]} to ${value}.`,
  )
  const command = `sed -i '${edits.join('; ')}' solution.cpp && ${BUILD_AND_RUN}`

  yield agent.move([...undone, reason].join(' '), say, command, () => {
    agent.save(program)
    return runExample(agent)
  })

  const gain = readExample(agent, base)
  if (gain > 0) yield* submitAndReact(agent)
  else if (agent.random.chance(gain === 0 ? 0.7 : 0.35)) {
    const doubt = agent.phrase(
      'The example is only one instance, though, and the judge may disagree.',
      'Still, a submission cannot lower my best, so I will let the judge decide.',
    )
    yield* submitAndReact(agent, doubt)
  }
}

/** With every neighbour of its best settings tried, it tunes from the last experiment, or at last repeats one. */
export function* wander(agent: Agent): Moves {
  const { program } = agent.file
  let tweak = nextTweak(agent, program)
  if (tweak) agent.remark += ' Single changes to my best settings are used up, so I will go on from the file as it is.'
  else {
    agent.tried.clear()
    agent.tried.add(behaviourKey(program))
    tweak = nextTweak(agent, program)
    agent.remark += ' I have lost track of which settings I have covered.'
  }
  agent.remark = agent.remark.trim()
  if (!tweak) throw new Error(`The top rung of problem ${agent.problem.pid} needs a knob`)
  yield* tune(agent, program, tweak)
}
