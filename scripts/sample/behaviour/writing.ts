import type { Agent } from '../agent.ts'
import { at } from '../arrays.ts'
import type { Moves } from '../move.ts'
import { type Program, rungOf, type Slip, slipLine, sourceOf } from '../program.ts'
import { BUILD_AND_RUN, COMPILE, readExample, RUN_EXAMPLE, runExample } from './running.ts'
import { submitOnce } from './submitting.ts'

/** Writes a new program and gets it as far as a result on the example. Returns whether that improved. */
export function* writeRung(agent: Agent, index: number): Moves<boolean> {
  const { problem, random, base } = agent
  const rung = at(problem.rungs, index)
  // First guesses are timid: one of each knob's two lowest values.
  const knobs = Object.fromEntries(rung.knobs.map(({ name, values }) => [name, random.pick(values.slice(0, 2))]))
  const program: Program = { problem, rung: index, knobs }
  const slip = agent.blunders(0.25) ? random.pick<Slip>(['semicolon', 'cstdio']) : undefined
  const written = { ...program, slip }
  const say = agent.phrase(`Writing the ${rung.name} version.`, `Next: ${rung.name}.`, `I'll try ${rung.name}.`)

  yield agent.move(design(agent, program), say, `cat > solution.cpp <<'EOF'\n${sourceOf(written)}EOF`, () => {
    agent.save(written)
    return { output: '' }
  })

  if (slip) yield* tripAndFix(agent, program, slip)
  else if (agent.blunders(0.06)) yield* forgetInput(agent)
  else {
    const thought = agent.phrase(
      'Compile it and see what the checker says.',
      'Before submitting, make sure the answer is valid on the example.',
      'Written. The example will show whether the idea holds up.',
    )
    yield agent.move(thought, 'Building and testing.', BUILD_AND_RUN, () => runExample(agent))
  }
  return readExample(agent, base) > 0 || !base
}

function design(agent: Agent, program: Program): string {
  const { base, random } = agent
  const rung = rungOf(program)
  const diagnosis = base ? [agent.phrase(...rungOf(base).weaknesses)] : []
  const idea = agent.phrase(...rung.ideas)
  if (!random.chance(0.45)) return [...diagnosis, idea].join('\n')

  const settings = Object.entries(program.knobs).map(([name, value]) => `${name} = ${value}`)
  return [
    ...diagnosis,
    '',
    idea,
    '',
    agent.phrase('Details to get right:', 'Let me think it through before typing.', 'Plan:'),
    ...rung.details.map((detail) => `- ${detail}`),
    '',
    settings.length > 0
      ? `I will start with ${settings.join(', ')}, at the top of the file where sed can reach.`
      : 'There is nothing to tune, so one run will tell me what it is worth.',
  ]
    .join('\n')
    .trim()
}

function* tripAndFix(agent: Agent, program: Program, slip: Slip): Moves {
  if (agent.random.chance(0.35)) {
    yield* submitOnce(agent, 'The code is straightforward, so I will save a turn and submit without compiling.')
  } else {
    const colour = agent.random.chance(0.6)
    const command = colour ? BUILD_AND_RUN.replace('g++', 'g++ -fdiagnostics-color=always') : BUILD_AND_RUN
    yield agent.move('Compile it and run the example.', 'Building and testing.', command, () => ({
      output: agent.harness.judge.compileError(agent.file.program, colour),
      returncode: 1,
    }))
  }

  const line = slipLine(program, slip)
  const [thought, edit] =
    slip === 'cstdio'
      ? ['It does not compile: I use scanf and printf but never included <cstdio>.', `${line}i #include <cstdio>`]
      : [`It does not compile: the scanf on line ${line} has lost its semicolon.`, `${line}s/$/;/`]
  yield agent.move(thought, 'Fixing that and rebuilding.', `sed -i '${edit}' solution.cpp && ${BUILD_AND_RUN}`, () => {
    agent.save(program)
    return runExample(agent)
  })
}

function* forgetInput(agent: Agent): Moves {
  yield agent.move('Compile it and see that it runs.', 'Building and running.', `${COMPILE} && ./sol`, () => ({
    output: '',
    returncode: -1,
    exception: 'Timed out after 60 seconds',
    seconds: 60,
  }))
  const thought = 'A time-out, but not from the algorithm: I gave it no input, so it sat in the first scanf.'
  yield agent.move(thought, 'Running it on the example this time.', RUN_EXAMPLE, () => runExample(agent))
}
