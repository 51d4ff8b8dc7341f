import { formatScore } from '../../lib/format.ts'
import { toJson, unwrapJson, type JsonObject } from '../../lib/json.ts'
import type { Episode, Part } from '../../episode/episode.ts'

/** The stored row. A cell that holds JSON is nested rather than quoted, as it is written, so no digit is lost. */
export function rowAsJson(record: JsonObject): string[] {
  const cells = Object.entries(record).flatMap(([name, cell], index) => [
    index ? ',\n  ' : '\n  ',
    JSON.stringify(name),
    ': ',
    cellAsJson(cell),
  ])
  return ['{', ...cells, '\n}\n']
}

function cellAsJson(cell: unknown): string {
  if (typeof cell !== 'string' || !/^\s*[[{]/.test(cell)) return toJson(cell)
  try {
    JSON.parse(cell)
    return cell
  } catch {
    return toJson(unwrapJson(cell))
  }
}

/** Every text goes in a fence, so that it stays text wherever the Markdown is shown. */
export function episodeAsMarkdown({
  id,
  facts,
  score,
  counted,
  agents,
  prompt,
  turns,
  submissions,
  team,
  verdict,
  documents = [],
  warnings,
}: Episode): string[] {
  const nameOf = (agent: number | undefined): string => plain(agents[agent ?? -1]?.name ?? 'unknown')
  const partsOf = (parts: Part[]): string[] =>
    parts.flatMap(({ kind, text, agent, tool, label, images = [], exitCode, error }) => {
      const notes = [
        agent !== undefined && `to ${nameOf(agent)}`,
        tool && plain(tool),
        label && plain(label),
        exitCode !== undefined && `exit ${exitCode}`,
        error && plain(error),
      ]
      return [
        `**${[kind, ...notes].filter(Boolean).join(', ')}**`,
        fenced(text, kind === 'command' && !tool ? 'bash' : 'text'),
        ...images.map((image) => `![image](<${image.replace(/[\s<>\\]/g, encodeURIComponent)}>)`),
      ]
    })
  const blocks = [
    `# Episode ${plain(id)}`,
    [
      ...facts,
      ...(score === undefined ? [] : [`score ${formatScore(score)}`]),
      ...(verdict?.passed === undefined ? [] : [verdict.passed ? 'passed' : 'failed']),
      ...(verdict?.details ?? []),
    ]
      .map(plain)
      .join(' · '),
    ...warnings.map(plain),
    ...agents.flatMap(({ stop }, agent) => (stop ? [`${nameOf(agent)}: ${plain(stop)}`] : [])),
    ...(prompt.length > 0 ? ['## Prompt', ...partsOf(prompt)] : []),
    ...turns.flatMap(({ agent, owner, cause, number, marks, parts }) => [
      `## ${owner === undefined ? nameOf(agent) : plain(owner)}, turn ${number}${marks.length > 0 ? ` (${marks.join(', ')})` : ''}`,
      cause === undefined ? '' : `Takeover trigger: ${plain(cause)}`,
      ...partsOf(parts),
    ]),
    ...submissions.flatMap(({ agent, turn, status, provisional, final, code, file, isAutomatic }, index) => [
      `## Submission ${index + 1}${index === counted ? ' (counted)' : isAutomatic ? ' (judged automatically; does not count)' : ''}`,
      [
        nameOf(agent),
        turn !== undefined && `turn ${turns[turn]!.number}`,
        status && plain(status),
        `provisional ${formatScore(provisional)}`,
        `final ${formatScore(final)}`,
      ]
        .filter(Boolean)
        .join(' · '),
      code === undefined ? '' : fenced(code, /\.(\w+)$/.exec(file)?.[1] ?? 'text'),
    ]),
    ...documents.flatMap(({ name, file, text }) => [`## ${name}`, fenced(text, file.split('.').at(-1)!)]),
    ...(team?.posts.length
      ? [
          '## Message board',
          ...team.posts.flatMap(({ name, round, text }) => [
            `**${plain(name)}, round ${round}**`,
            fenced(text, 'text'),
          ]),
        ]
      : []),
  ]
  return blocks.filter(Boolean).flatMap((block) => [block, '\n\n'])
}

function plain(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>$&#!|]/g, '\\$&')
}

function fenced(text: string, language: string): string {
  const fence = '`'.repeat((text.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1)
  return `${fence}${language}\n${text}${text.endsWith('\n') ? '' : '\n'}${fence}`
}
