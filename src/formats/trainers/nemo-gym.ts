import { unwrapJson } from '../../lib/json.ts'
import { asList, asNumber, asObject } from '../../lib/loose.ts'
import { folderOf, stemOf } from '../../lib/paths.ts'
import { promptMessages, withSystem } from '../messages/cells.ts'
import { noted } from '../messages/message.ts'
import { rolloutAdapter } from '../rollout-adapter.ts'

export const nemoGym = rolloutAdapter({
  format: 'NeMo Gym',
  matches: (has) => has('responses_create_params') && has('response'),
  traces: ['responses_create_params', 'response'],
  roles: { run: ['run'], score: 'reward', group: ['run', 'problem'], model: 'model' },
  featured: ['id', 'reward', 'problem', 'n_turns', 'prompt_start', 'model', 'run'],
  messages(record) {
    const { input, instructions } = asObject(unwrapJson(record.responses_create_params))
    const items = asList(asObject(unwrapJson(record.response)).output).map((item) => {
      const { generation_log_probs: stored, prompt_token_ids: asked } = asObject(item)
      const logprobs = asList(stored).map((value) => asNumber(value) ?? null)
      if (logprobs.length === 0) return item
      return noted(item, {
        tokenData: { logprobs },
        tokens: logprobs.length,
        promptTokens: asList(asked).length || undefined,
      })
    })
    return [...withSystem(instructions, promptMessages(input)), ...items]
  },
  describe: (record) => ({
    problem: record._ng_task_index,
    model: asObject(unwrapJson(record.response)).model || undefined,
  }),
  place: (path) => ({ run: folderOf(path) + stemOf(path) }),
})
