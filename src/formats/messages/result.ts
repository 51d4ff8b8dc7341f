import { isObject, unwrapJson } from '../../lib/json.ts'
import { asText } from '../../lib/loose.ts'
import type { Part } from '../../episode/episode.ts'
import type { ToolResult } from './message.ts'

const TAGGED_START = /^\s*(?:<exception>(.*?)<\/exception>\s*)?<returncode>(-?\d+)<\/returncode>\s*/s
const JSON_KEYS = new Set(['returncode', 'output', 'exception_info'])

/** Whether this is mini-swe-agent's report on a command. */
export function isCommandReport(text: string): boolean {
  return TAGGED_START.test(text) || text.startsWith('The last command <command>')
}

/** mini-swe-agent wraps a command's output with its exit code, in tags or in JSON. Anything more stays as it is. */
export function outputPart({ text, images, error }: ToolResult): Part {
  const part: Part = { kind: 'output', text, error, images: images.length > 0 ? images : undefined }
  const [start, exception, code] = TAGGED_START.exec(text) ?? []
  if (start) {
    const rest = text.slice(start.length).trimEnd()
    const isWrapped = rest.startsWith('<output>') && rest.endsWith('</output>')
    const output = isWrapped ? rest.slice('<output>'.length, -'</output>'.length).replace(/^\n/, '') : rest
    return { ...part, text: output, exitCode: Number(code), error: error ?? exception }
  }
  const wrapped = /^\s*\{\s*"returncode"/.test(text) ? unwrapJson(text) : undefined
  if (!isObject(wrapped) || typeof wrapped.returncode !== 'number') return part
  if (!Object.keys(wrapped).every((key) => JSON_KEYS.has(key))) return { ...part, exitCode: wrapped.returncode }
  return {
    ...part,
    text: asText(wrapped.output) ?? '',
    exitCode: wrapped.returncode,
    error: error ?? (asText(wrapped.exception_info) || undefined),
  }
}
