import { expect, test } from 'vitest'
import { parquetOf, tableOf } from '../../../testing/fixtures.ts'
import { loadEpisode } from '../adapter.ts'
import { recognise } from '../registry.ts'
import { readConversation } from '../messages/conversation.ts'

const shape = (messages) =>
  readConversation(messages).turns.map(({ parts }) =>
    parts.map(({ kind, tool, text }) => `${tool ?? kind}: ${text.trim()}`),
  )
const hello = [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: 'Hello' },
  { role: 'assistant', content: 'Hi' },
]

test('results go under the calls that they answer, whatever their order', () => {
  const call = (id, name, given) => JSON.stringify({ id, function: { name, arguments: JSON.stringify(given) } })
  expect(
    shape([
      {
        role: 'assistant',
        content: null,
        tool_calls: [call('a', 'bash', { command: 'ls' }), call('b', 'edit', { path: 'x', line: 2 })],
      },
      { role: 'tool', tool_call_id: 'b', content: 'edited' },
      { role: 'tool', tool_call_id: 'a', content: [{ type: 'text', text: 'x' }] },
      { role: 'user', content: 'Thanks' },
    ]),
  ).toEqual([['command: ls', 'output: x', 'edit: path: x\nline: 2', 'output: edited', 'user: Thanks']])
})

test('a call in the text takes the next user message as its result; one that is broken stays text', () => {
  expect(
    shape([
      { role: 'assistant', content: 'hm</think>Look.<tool_call>{"name": "run", "arguments": {"n": 1}}</tool_call>' },
      { role: 'user', content: 'ran' },
      { role: 'assistant', content: '<tool_call>{"name": </tool_call>' },
      { role: 'user', content: 'What?' },
    ]),
  ).toEqual([
    ['reasoning: hm', 'message: Look.', 'run: n: 1', 'output: ran'],
    ['message: <tool_call>{"name": </tool_call>', 'user: What?'],
  ])
})

test("ShareGPT's function_call is a turn", () => {
  expect(
    shape([
      { from: 'human', value: 'Time?' },
      { from: 'function_call', value: '{"name": "clock", "arguments": {}}' },
      { from: 'observation', value: 'noon' },
      { from: 'GPT', value: 'Noon.' },
    ]),
  ).toEqual([['clock: ', 'output: noon'], ['message: Noon.']])
})

test('a conversation is found under any column name, past an empty first row', async () => {
  const table = await tableOf(
    parquetOf([
      { log: null, Reward: 0 },
      { log: JSON.stringify(hello), Reward: 1 },
    ]),
  )
  const episode = await loadEpisode(table, await recognise(table), 1, 'e')
  expect(episode).toMatchObject({
    score: 1,
    prompt: [{ kind: 'system' }, { kind: 'user', text: 'Hello' }],
  })
  expect(episode.turns).toHaveLength(1)
})

test('prompts with no replies are a plain table', async () => {
  expect(
    await recognise(await tableOf(parquetOf([{ prompt: JSON.stringify(hello.slice(0, 2)), note: '[1]' }]))),
  ).toBeUndefined()
})

test('each result is tied to its call, whatever order they come in', () => {
  const calls = ['a', 'b'].map((id) => ({ id, function: { name: id, arguments: '{}' } }))
  const results = ['b', 'a'].map((id) => ({ role: 'tool', tool_call_id: id, content: `of ${id}` }))
  const [{ parts }] = readConversation([{ role: 'assistant', tool_calls: calls }, ...results]).turns
  expect(parts.map(({ kind, call, text }) => `${kind} ${call.id} ${text}`.trim())).toEqual([
    'command a',
    'output a of a',
    'command b',
    'output b of b',
  ])
})
