export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`
}

/** DuckDB can't tell names apart by case, and searches for Cat and cat are two columns. */
export function identifier(name: string): string {
  return quoted(name.startsWith('search: ') ? name.replace(/[A-Z^]/g, '^$&') : name)
}

/** SQL reaches DuckDB as a C string, which a NUL would end. */
export function literal(text: string): string {
  const pieces = text.toWellFormed().split('\0')
  const literals = pieces.map((piece) => `'${piece.replaceAll("'", "''")}'`)
  return literals.length === 1 ? literals[0]! : `(${literals.join(' || chr(0) || ')})`
}
