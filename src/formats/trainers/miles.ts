import { asList, asObject } from '../../lib/loose.ts'
import { baseName } from '../../lib/paths.ts'
import { promptMessages, wholeConversation } from '../messages/cells.ts'
import { speakerOf } from '../messages/message.ts'
import { rolloutAdapter } from '../rollout-adapter.ts'
import { phaseColumns, runAndStep, STEP_ROLES } from './steps.ts'

export const miles = rolloutAdapter({
  format: 'Miles',
  matches: (has) => ['sample_index', 'status', 'reward', 'prompt', 'messages'].every(has),
  traces: ['prompt', 'messages'],
  roles: { ...STEP_ROLES, score: 'reward', group: ['run', 'phase', 'step', 'problem', 'group_index'] },
  messages({ prompt, messages: stored, status }) {
    const messages = asList(wholeConversation(stored))
    const last = messages.findLastIndex((message) => speakerOf(message) === 'assistant')
    const ending = status === 'truncated' ? 'length' : status === 'completed' ? 'stop' : undefined
    return [
      // A prompt that is text may be missing from the messages.
      ...(messages.length === 0 || speakerOf(messages[0]) === 'assistant' ? promptMessages(prompt) : []),
      ...messages.map((message, index) => (index === last ? { finish_reason: ending, ...asObject(message) } : message)),
    ]
  },
  place: (path) => ({
    ...runAndStep(path, /(?:trajectory\/)?(?<![^/])(?:eval_)?(\d+)\.[^/]*$/),
    ...phaseColumns(baseName(path).startsWith('eval_')),
  }),
})
