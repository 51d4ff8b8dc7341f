import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { episodesOf, partsOf } from '../../../testing/episodes.ts'
import { filesOf } from '../../../testing/fixtures.ts'
import { jsonLines } from '../../../testing/format-fixtures.ts'
import { hasReferenceData, REFERENCE_DATA } from '../../../testing/reference-data.ts'
import { outputPart } from './result.ts'

const open = async (record) => (await episodesOf(filesOf({ 'a.jsonl': jsonLines([record, record]) })))[0]
const ASK = { role: 'user', content: 'Time?' }
const ARGS = { city: 'Oslo' }
const CALL = JSON.stringify({ name: 'clock', arguments: ARGS })
const header = (role) => `<|start_header_id|>${role}<|end_header_id|>\n\n`

/** One conversation, in every dialect. */
const DIALECTS = {
  responses: [
    ASK,
    { type: 'reasoning', summary: [{ type: 'summary_text', text: 'Look.' }] },
    { type: 'function_call', id: 'other', call_id: 'c', name: 'clock', arguments: JSON.stringify(ARGS) },
    { type: 'function_call_output', call_id: 'c', output: 'noon' },
    { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Noon.' }] },
  ],
  anthropic: [
    ASK,
    {
      role: 'assistant',
      content: [
        { type: 'thinking', thinking: 'Look.', signature: 'CIPHER' },
        { type: 'tool_use', id: 'c', name: 'clock', input: ARGS },
      ],
    },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c', content: [{ type: 'text', text: 'noon' }] }] },
    { role: 'assistant', content: 'Noon.' },
  ],
  gemini: [
    { parts: [{ text: 'Time?' }] },
    {
      role: 'model',
      parts: [
        { text: 'Look.', thought: true },
        { text: null, function_call: { name: 'clock', args: ARGS }, thought_signature: 'CIPHER' },
      ],
    },
    { role: 'user', parts: [{ functionResponse: { name: 'clock', response: { output: 'noon' } } }] },
    { role: 'model', parts: [{ text: 'Noon.' }] },
  ],
  langChain: [
    { type: 'human', content: 'Time?' },
    {
      type: 'ai',
      data: {
        content: [
          { type: 'thinking', thinking: 'Look.' },
          { type: 'tool_use', id: 'c', name: 'clock', input: ARGS },
        ],
        tool_calls: [{ id: 'c', name: 'clock', args: ARGS }],
      },
    },
    { type: 'tool', content: 'noon', tool_call_id: 'c' },
    { lc: 1, type: 'constructor', id: ['messages', 'AIMessageChunk'], kwargs: { content: 'Noon.' } },
  ],
  vercel: [
    { role: 'user', parts: [{ type: 'text', text: 'Time?' }] },
    {
      role: 'assistant',
      parts: [
        { type: 'step-start' },
        { type: 'reasoning', text: 'Look.' },
        { type: 'tool-clock', toolCallId: 'c', input: ARGS, output: 'noon' },
        { type: 'step-start' },
        { type: 'text', text: 'Noon.' },
      ],
    },
  ],
  roleParts: [
    { role: 'user', parts: [{ type: 'text', content: 'Time?' }] },
    {
      role: 'assistant',
      parts: [
        { type: 'reasoning', content: 'Look.' },
        { type: 'tool_call', id: 'c', name: 'clock', arguments: ARGS },
      ],
    },
    { role: 'user', parts: [{ type: 'tool_call_response', id: 'c', result: 'noon' }] },
    { role: 'assistant', parts: [{ type: 'text', content: 'Noon.' }] },
  ],
  chatMl: [
    'user\nTime?',
    'assistant\n<think>Look.</think><tool_call>\n<function=clock>\n<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call>',
    'user\n<tool_response>\nnoon\n</tool_response>',
    'assistant\nNoon.',
  ]
    .map((block) => `<|im_start|>${block}<|im_end|>\n`)
    .join(''),
  llama3: `<|begin_of_text|>${header('user')}Time?<|eot_id|>${header('assistant')}<think>Look.</think><|python_tag|>${CALL.replace('arguments', 'parameters')}<|eom_id|>${header('ipython')}noon<|eot_id|>${header('assistant')}Noon.`,
  harmony: [
    'user<|message|>Time?<|end|>',
    'assistant<|channel|>analysis<|message|>Look.<|end|>',
    `assistant<|channel|>commentary to=functions.clock <|constrain|>json<|message|>${JSON.stringify(ARGS)}<|call|>`,
    'functions.clock to=assistant<|channel|>commentary<|message|>noon<|end|>',
    'assistant<|channel|>final<|message|>Noon.<|return|>',
  ]
    .map((block) => `<|start|>${block}`)
    .join(''),
}

test.each(Object.entries(DIALECTS))('%s reads as every other dialect does', async (_name, log) => {
  const { prompt, turns } = await open({ log })
  expect([{ parts: prompt }, ...turns].map(partsOf)).toEqual([
    ['user: Time?'],
    ['reasoning: Look.', 'clock: city: Oslo', 'output: noon'],
    ['message: Noon.'],
  ])
  expect(turns[0].parts[2].call).toBe(turns[0].parts[1].call)
})

test("hidden reasoning is a mark, and a provider's own tool stands where it ran", async () => {
  const hit = { type: 'web_search_result', title: 'Clocks', url: 'https://example.com', encrypted_content: 'CIPHER' }
  const content = [
    { type: 'redacted_thinking', data: 'CIPHER' },
    { type: 'server_tool_use', id: 's', name: 'web_search', input: { query: 'time' } },
    { type: 'web_search_tool_result', tool_use_id: 's', content: [hit] },
    { type: 'text', text: 'Noon.' },
  ]
  const {
    prompt,
    turns: [turn],
  } = await open({ system: [{ type: 'text', text: 'Be brief.' }], messages: [ASK, { role: 'assistant', content }] })
  expect([prompt[0].text, turn.marks, partsOf(turn)]).toEqual([
    'Be brief.',
    ['hiddenReasoning'],
    ['web_search: query: time', 'output: Clocks (https://example.com)', 'message: Noon.'],
  ])
})

test.each(['[2, 3]', '[]', '[{"role": "baker", "content": "Bakes."}]'])(
  'the completion %s is text',
  async (completion) => {
    expect((await open({ prompt: 'List.', completion })).turns).toMatchObject([{ written: completion }])
  },
)

test.each([
  ['Exit code 2\nno rule', 2],
  ['Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 127\nOutput:', 127],
  ['done\n(exit_code=0)', 0],
  ['Output: x\nExit Code: 1\nProcess Group PGID: 7', 1],
  ['x\n[The command completed with exit code -1.]', -1],
  ['log says (exit_code=3) and goes on', undefined],
])('the result %j has the exit code %s', (text, exitCode) => {
  expect(outputPart({ text, images: [] }).exitCode).toBe(exitCode)
})

test.runIf(hasReferenceData)('the sample of each dialect has its known episodes, turns and calls', async () => {
  const found = {}
  for (const name of readdirSync(`${REFERENCE_DATA}/dialects`).filter((file) => file !== 'README.md')) {
    const episodes = await episodesOf(filesOf({ [name]: readFileSync(`${REFERENCE_DATA}/dialects/${name}`) }))
    const turns = episodes.flatMap((episode) => episode.turns)
    const calls = turns.flatMap(({ parts }) => parts).filter(({ kind }) => kind === 'command')
    found[name.split('.')[0]] = [episodes, turns, calls].map(({ length }) => length).join(' ')
  }
  expect(found).toEqual({
    'anthropic-blocks': '1 2 2',
    'completion-looks-like-json': '6 6 0',
    'first-message-no-content': '2 3 1',
    'gemini-contents': '1 2 2',
    'inspect-dict-scores': '3 3 0',
    'inspect-list-scores': '3 3 0',
    'inspect-text-scores': '3 3 0',
    'langchain-call-twice': '2 4 2',
    'lone-surrogate': '2 2 0',
    'pandas-columns': '3 3 0',
    'responses-items': '2 3 3',
    'role-parts': '1 2 1',
    'system-prompt-column': '2 2 0',
    'vercel-tool-parts': '3 6 3',
  })
})
