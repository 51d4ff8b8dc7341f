export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`
}

/** SQL reaches DuckDB as a C string, which a NUL would end. */
export function literal(text: string): string {
  const pieces = text.toWellFormed().split('\0')
  const quoted = pieces.map((piece) => `'${piece.replaceAll("'", "''")}'`)
  return quoted.length === 1 ? quoted[0]! : `(${quoted.join(' || chr(0) || ')})`
}
