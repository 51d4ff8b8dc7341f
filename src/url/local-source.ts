// A link can't carry files, so it names them: `src=local:<fingerprint>:<title>`.

export interface LocalName {
  fingerprint: string
  title: string
}

export function localSource({ fingerprint, title }: LocalName): string {
  return `local:${fingerprint}:${title}`
}

export function parseLocalSource(source: string | undefined): LocalName | undefined {
  const [, fingerprint, title] = /^local:([0-9a-f]+):(.*)$/s.exec(source ?? '') ?? []
  return fingerprint === undefined ? undefined : { fingerprint, title: title! }
}
