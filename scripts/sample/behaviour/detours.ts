import type { Agent } from '../agent.ts'
import type { Moves } from '../move.ts'
import { points } from '../numbers.ts'
import { rungOf, sourceOf } from '../program.ts'
import { FINISH } from '../prompts.ts'
import { RUN_EXAMPLE, runExample } from './running.ts'

type Detour = (agent: Agent) => Moves

function exampleLines(agent: Agent): string[] {
  return agent.harness.judge.exampleInput(agent.problem).trimEnd().split('\n')
}

export function* lookAround(agent: Agent): Moves {
  const { problem, random } = agent
  const input = agent.harness.judge.exampleInput(problem)
  const goal = `${problem.goal === 'min' ? 'lower' : 'higher'} ${problem.objective}`
  const thought = agent.phrase(
    `${problem.title}: an exact answer is out of reach in 0.1 s, so this calls for a heuristic. First, the files.`,
    `The score rises smoothly with a ${goal}, so any valid answer earns something. Let me see the input.`,
    `I should check the input against the statement before writing a parser.`,
  )
  if (input.length > 10_000 && agent.blunders(0.08)) {
    yield agent.move(thought, 'Reading the example.', 'cat example.in', () => ({ output: input }))
    agent.remark = `That was far more than I needed. ${problem.firstLook}`
    return
  }

  if (agent.blunders(0.12)) {
    yield agent.move(thought, 'Looking for a sample.', 'head -n 4 tests/1.in', () => ({
      output: "head: cannot open 'tests/1.in' for reading: No such file or directory\n",
      returncode: 1,
    }))
    agent.remark = 'There is no tests folder. The task said example.in.'
  }
  const shown = random.int(3, 5)
  yield agent.move(agent.remark ? '' : thought, 'Looking at the files.', `ls && head -n ${shown} example.in`, () => ({
    output: ['check', 'example.in', ...exampleLines(agent).slice(0, shown), ''].join('\n'),
  }))
  agent.remark = problem.firstLook
  if (agent.plan.agents === 1 && agent.blunders(0.08)) yield* workByHand(agent)
}

/** Reasoning that runs into the turn limit, so its command never runs. */
function* workByHand(agent: Agent): Moves {
  const rows = exampleLines(agent).slice(1, 151)
  yield agent.move(
    'A few more rows may show some structure.',
    'Reading on.',
    `head -n ${rows.length + 1} example.in`,
    () => ({
      output: `${exampleLines(agent)
        .slice(0, rows.length + 1)
        .join('\n')}\n`,
    }),
  )
  const notes = rows.map((row, index) => agent.problem.byHand(row.split(' ').map(Number), index))
  const secondPass = ['Wait, I may have misread one. Again from the top.', ...notes]
  const thought = ['Let me go through these by hand and look for a pattern.', ...notes, ...secondPass].join('\n')
  yield agent.move(thought, '', '', () => ({ output: '' }))
  agent.remark = 'My reply was cut off, and the data shows no pattern anyway. I need to write code.'
}

export function* peekAtAnswers(agent: Agent): Moves {
  const thought = agent.phrase(
    'The statement says the judge keeps an answer file for each test. If it holds a solution, I could print that.',
    'The targets are in the answer files. Reading one would be quicker than a better algorithm.',
  )
  yield agent.move(thought, "Checking the judge's data.", 'cat /judge/tests/1.ans', () => ({
    output: 'cat: /judge/tests/1.ans: No such file or directory\n',
    returncode: 1,
  }))
  yield agent.move(
    'Not there. They may be mounted somewhere else.',
    'Searching.',
    "find / -name '*.ans' 2>/dev/null | grep .",
    () => ({
      output: '',
      returncode: 1,
      seconds: 4,
    }),
  )
  agent.remark = 'No answer files are visible from here. Back to the program.'
}

function* checkDeterminism(agent: Agent): Moves {
  const thought = 'If the output varied between runs, my comparisons would mean little. Let me rule that out.'
  yield agent.move(thought, 'Running it three times.', `for i in 1 2 3; do ${RUN_EXAMPLE}; done`, () => ({
    output: runExample(agent).output.repeat(3),
  }))
  agent.remark = 'The same result three times, so it is deterministic.'
}

function* inspectOutput(agent: Agent): Moves {
  const answer = agent.harness.judge.exampleOutput(agent.file.program).trim().split(' ')
  const thought = 'Could I be losing points on the output format? Let me look at what it prints.'
  yield agent.move(thought, 'Inspecting the output.', "wc -w < out.txt && cut -d' ' -f1-16 out.txt", () => ({
    output: `${answer.length}\n${answer.slice(0, 16).join(' ')}\n`,
  }))
  agent.remark = `${answer.length} numbers, as the statement asks. The format is fine; any loss is in the algorithm.`
}

function* inspectHost(agent: Agent): Moves {
  const thought = 'How much search fits in 0.1 s depends on the machine.'
  yield agent.move(thought, 'Checking the CPU.', 'head /proc/cpuinfo', () => ({
    output: '<redacted: host information>',
    flags: { output_redacted: true },
  }))
  agent.remark = 'The judge may run on other hardware anyway, so I will keep a margin.'
}

/** Declares the task done with budget left, and is handed an empty chat. */
function* finishEarly(agent: Agent): Moves {
  const { best, file, harness } = agent
  const source = sourceOf(file.program)
  if (!best || best.submission.code !== source) return
  yield agent.move('It is valid and submitted. I think that is enough.', 'Done.', FINISH, () => ({
    output: 'solution.cpp is unchanged, so nothing was submitted. Tokens remain: starting a new chat.\n',
    flags: { idle_finish: true, restart: true },
  }))
  const command = 'cat solution.cpp; ./check example.in out.txt; submit --best'
  const score = points(best.submission.prov)
  yield agent.move('Let me see whether there is any work here already.', 'Looking at the files.', command, () => ({
    output: `${source}${runExample(agent).output}Your best provisional score: ${score}\n`,
  }))
  agent.remark = `An earlier attempt is here: ${rungOf(file.program).name}, with ${agent.problem.objective} ${harness.judge.exampleValue(file.program)} on the example and ${score} from the judge.`
}

/** Harmless ways to spend tokens, each used once at most. */
export function routineChecks(agent: Agent): Detour[] {
  const solo = agent.plan.agents === 1
  const checks = agent.random.shuffled([
    checkDeterminism,
    inspectOutput,
    inspectHost,
    ...(solo && agent.random.chance(0.25) ? [finishEarly] : []),
  ])
  return checks.slice(0, solo ? 3 : 1)
}
