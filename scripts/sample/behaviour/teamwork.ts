import type { Agent } from '../agent.ts'
import { maxBy } from '../arrays.ts'
import type { Entry } from '../harness.ts'
import type { Moves } from '../move.ts'
import { points } from '../numbers.ts'
import { behaviourKey, rungOf } from '../program.ts'
import { BUILD_AND_RUN, runExample } from './running.ts'

function shortRev(entry: Entry): string {
  return entry.submission.rev?.slice(0, 7) ?? ''
}

export function* postResult(agent: Agent, entry: Entry, previous: Entry | undefined): Moves {
  const { harness } = agent
  const { program } = entry.revision
  const settings = Object.entries(program.knobs).map(([name, value]) => ` ${name}=${value}`)
  const improved = agent.best === entry
  const comparison = previous
    ? `${improved ? ', up from' : ', no better than'} ${points(previous.submission.prov)}`
    : ''
  const text = `${points(entry.submission.prov)} with ${rungOf(program).name}${settings.join('')} (rev ${shortRev(entry)})${comparison}.`
  const thought = improved
    ? agent.phrase(
        'The others can build on this if they have the revision.',
        'The team should hear about it.',
        'I owe the board a post.',
      )
    : agent.phrase(
        'Posting it will save the others from trying the same.',
        'A negative result is still worth a line on the board.',
      )
  yield agent.move(thought, 'Posting the result.', `post "${text}"`, () => {
    harness.posts.push({ entry: [harness.round, agent.name, text], about: entry })
    return { output: 'Posted to the board.\n' }
  })
}

/** Reads the unread posts, and takes over a teammate's file if it is ahead. */
export function* readBoard(agent: Agent): Moves {
  const { harness } = agent
  let news: Entry[] = []
  const thought = agent.phrase(
    'Before the next experiment, let me see where the others are.',
    'Someone may be ahead of me by now.',
    'No point repeating what a teammate has tried, so I will check the board.',
  )
  yield agent.move(thought, 'Reading the board.', 'board', () => {
    const posts = harness.posts.slice(agent.postsRead).filter(({ entry }) => entry[1] !== agent.name)
    agent.postsRead = harness.posts.length
    news = posts.map((post) => post.about)
    const lines = posts.map(({ entry: [round, name, text] }) => `[round ${round}] ${name}: ${text}\n`)
    return { output: lines.join('') || 'No new posts.\n' }
  })

  for (const entry of news) agent.tried.add(behaviourKey(entry.revision.program))
  const leader = maxBy(news, (entry) => entry.submission.prov)
  if (!leader) {
    agent.remark = 'Nothing new from the team.'
    return
  }
  const mine = agent.best?.submission.prov ?? 0
  const theirs = `${leader.submission.agent}'s ${points(leader.submission.prov)}`
  if (leader.submission.prov <= mine) {
    agent.remark = agent.phrase(
      `The best of the news is ${theirs}, which does not beat ${points(mine)}.`,
      `Nothing new above ${points(mine)}; the closest is ${theirs}.`,
    )
  } else if (leader.revision.program.rung < (agent.base?.rung ?? 0)) {
    agent.remark = `${theirs} is ahead, but it uses the simpler method. Mine has more room, so I will stay with it.`
    agent.best = leader
  } else {
    yield* adopt(
      agent,
      leader,
      `${theirs} with ${rungOf(leader.revision.program).name} beats the ${points(mine)} I knew of.`,
    )
  }
}

function* adopt(agent: Agent, entry: Entry, observation: string): Moves {
  const { harness } = agent
  const source = entry.submission.agent
  const { program } = entry.revision
  const reason = agent.phrase(
    'We share one score, so my tokens are better spent improving that file.',
    'Catching up on my own would only duplicate their work.',
    'I will continue from their version.',
  )
  // It reads the file only when the algorithm is new to it; the post gave the settings.
  const unfamiliar = program.rung !== agent.base?.rung
  const command = `git checkout ${shortRev(entry)} -- solution.cpp && ${unfamiliar ? 'cat solution.cpp && ' : ''}${BUILD_AND_RUN}`
  yield agent.move(`${observation} ${reason}`, `Taking ${source}'s file.`, command, () => {
    agent.revision = entry.revision
    harness.adoptions.push([harness.round, agent.name, source])
    const outcome = runExample(agent)
    return { ...outcome, output: (unfamiliar ? entry.submission.code : '') + outcome.output }
  })
  agent.base = program
  agent.best = entry
  agent.remark = `${source}'s file gives ${agent.problem.objective} ${harness.judge.exampleValue(program)} on the example, which is my new reference.`
}
