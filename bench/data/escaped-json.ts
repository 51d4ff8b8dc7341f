/** The inside of a JSON string, in ASCII, as Python's `json.dumps` writes it. */
export function escapeText(text: string): string {
  const ascii = JSON.stringify(text)
    .slice(1, -1)
    .replaceAll(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
  // The round trip makes V8 store one byte a character, which halves every later copy.
  return Buffer.from(ascii, 'latin1').toString('latin1')
}

/**
 * Serialises a value whose strings are ALREADY escaped, with Python's spacing.
 * Skipping the escaping of 14 GB is what keeps generation to minutes.
 */
export function joinEscaped(value: unknown): string {
  if (typeof value === 'string') return `"${value}"`
  if (typeof value !== 'object' || value === null) return String(value)
  let members = ''
  if (Array.isArray(value)) {
    for (const item of value) members += (members && ', ') + joinEscaped(item)
    return `[${members}]`
  }
  for (const key in value) {
    const item = (value as Record<string, unknown>)[key]
    if (item !== undefined) members += `${members && ', '}"${key}": ${joinEscaped(item)}`
  }
  return `{${members}}`
}
