import { flintParquet, flintRow, flintSubmission, flintTrace, flintTurn } from './fixtures.ts'

type Fields = Record<string, unknown>

export const HOSTILE_ID = "it's #1 & 100% 面积/é?"
export const HOSTILE_MODEL = "'); drop table episodes; --"
export const TAGGED_OUTPUT = '#include <vector>\n<work>/a <think>x</think>\n'

const threeTurns = (first: Fields = {}): Fields[] => [flintTurn(1, first), flintTurn(2), flintTurn(3)]
const submissions = [flintSubmission(2, 0.5, 0.25), flintSubmission(3, 0.4, 0.3)]

function row(id: string, first: Fields, columns: Fields = {}, trace: Fields = {}): Fields {
  return flintRow(id, {
    final_score: 0.25,
    trace: flintTrace([threeTurns(first)], { submissions, ...trace }),
    ...columns,
  })
}

/** One synthetic row for each kind of input that has broken a viewer. Its id names the kind. */
export function awkwardParquet(): Uint8Array {
  const bare = { tokens: null, order: null }
  return flintParquet([
    row('tags', { text: '<think>a*b*c and $a and $b</think>ok', output: TAGGED_OUTPUT }),
    row(
      'markup',
      { output: "<script>document.title='ran'</script><img src=/ran.png>" },
      { first_user_messages: JSON.stringify(['<img src=/ran.png> ![x](/ran.png) $x^2$']) },
    ),
    row('control-codes', { output: '\x1b[31mred\x1b[0m\x1b[2J\0 10%\r 50%\r100%\n\x1b]0;title\x07end \ud83d' }),
    row('tall-output', { output: Array.from({ length: 60_000 }, (_, line) => `line ${line + 1}\n`).join('') }),
    row('wide-output', { output: `${'0 '.repeat(1_000_000)}END-OF-LINE` }),
    flintRow('folded-match', {
      trace: flintTrace([
        threeTurns(),
        threeTurns(),
        threeTurns({ output: `${'filler\n'.repeat(299)}zebra-crossing\n` }),
      ]),
    }),
    row('null-command', {
      command: null,
      output: null,
      returncode: null,
      round: null,
      cut: true,
      text: '<think>never closed',
    }),
    flintRow('bare-nan', {
      trace: JSON.stringify(flintTrace([threeTurns({ output: 'the word NaN stays', seconds: 'BARE' })])).replace(
        '"BARE"',
        'NaN',
      ),
    }),
    row('null-score', {}, { final_score: null }),
    row('nan-score', {}, { final_score: Number.NaN }),
    row('big-integer', {}, { generated_tokens: 107505301260286111n }),
    flintRow('card-fields-only', {
      trace: flintTrace(
        [1, 2].map(() => [flintTurn(1, bare), flintTurn(2, bare)]),
        { submissions: [flintSubmission(2, 0, 0)] },
      ),
    }),
    row(
      'code-only-in-column',
      {},
      { submissions: JSON.stringify({ submissions }) },
      { submissions: submissions.map((one) => ({ ...one, code: undefined })) },
    ),
    row('score-disagrees', {}, { final_score: 0.999 }),
    flintRow('truncated-json', { trace: '{"agents": [{"na' }),
    flintRow('null-trace', { trace: null }),
    row('twin', { output: 'the elder' }),
    row('twin', { output: 'the younger' }),
    row(HOSTILE_ID, {}, { run: '=1+1', model: HOSTILE_MODEL }),
  ])
}
