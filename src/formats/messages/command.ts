import { isObject, toJson } from '../../lib/json.ts'
import { asText } from '../../lib/loose.ts'
import type { Call, Part } from '../../episode/episode.ts'

const SHELL_TOOLS =
  /^(bash|bash_command|shell|sh|terminal|execute_bash|run_command|exec_command|shell_command|run_shell_command)$/i

/** Arguments that don't change what a shell line does. The raw turn has them. */
const SHELL_ASIDES = /^(duration|description|summary|security_risk|timeout(_ms)?|yield_time_ms|max_output_tokens)$/

/** Arguments are listed by name, with text as it would be typed: code inside JSON is unreadable. */
export function commandPart({ name, arguments: given }: Call): Part {
  if (!isObject(given)) return { kind: 'command', tool: name, text: asText(given) ?? '' }
  const entries = Object.entries(given)
  const [only, ...others] = entries.filter(([key]) => !SHELL_ASIDES.test(key))
  if (only && others.length === 0 && SHELL_TOOLS.test(name) && typeof only[1] === 'string' && only[1].trim()) {
    return { kind: 'command', text: only[1] }
  }
  const lines = entries.map(([key, value]) => {
    const text = typeof value === 'string' && value.trim() ? value : toJson(value)
    return `${key}:${text.includes('\n') ? '\n' : ' '}${text}`
  })
  return { kind: 'command', tool: name, text: lines.join('\n') }
}
