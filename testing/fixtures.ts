// Builders of small synthetic files, for tests.
import { createHash } from 'node:crypto'
import { parquetWriteBuffer, type BasicType, type ParquetWriteOptions } from 'hyparquet-writer'
import type { RowTable } from '../src/table/table.ts'
import { blobSource } from '../src/io/blob-source.ts'
import { bytesOf, type DataFile } from '../src/io/byte-source.ts'
import { openParquet } from '../src/containers/parquet/parquet-table.ts'

type Fields = Record<string, unknown>

const FLINT_TYPES: Record<string, BasicType> = {
  rollout: 'INT32',
  trained_on: 'BOOLEAN',
  final_score: 'DOUBLE',
  generated_tokens: 'INT64',
  submissions: 'STRING',
  trace: 'STRING',
}

export function parquetOf(
  rows: Fields[],
  types: Record<string, BasicType> = {},
  { offsetIndex = true, ...options }: Partial<ParquetWriteOptions> & { offsetIndex?: boolean } = {},
): Uint8Array {
  const names = [...new Set(rows.flatMap((row) => Object.keys(row)))]
  const columnData = names.map((name) => ({
    name,
    type: Object.hasOwn(types, name) ? types[name] : undefined,
    offsetIndex,
    data: rows.map((row) => row[name] ?? null),
  }))
  return new Uint8Array(parquetWriteBuffer({ ...options, columnData }))
}

export function tableOf(content: Uint8Array, name = 'fixture'): Promise<RowTable> {
  return openParquet(name, bytesOf(content))
}

export function filesOf(files: Record<string, Uint8Array | string>): DataFile[] {
  return Object.entries(files).map(([path, content]) => ({
    path,
    source: blobSource(path, new Blob([content as BlobPart])),
  }))
}

export function flintTurn(step: number, fields: Fields = {}): Fields {
  const command = (fields.command as string | undefined) ?? `echo ${step}`
  const text = `<think>Thought ${step}.</think>Answer ${step}.\n\n\`\`\`mswea_bash_command\n${command}\n\`\`\``
  return {
    step,
    round: step,
    order: 0,
    text,
    command,
    output: `${step}\n`,
    returncode: 0,
    tokens: 10,
    cut: false,
    ...fields,
  }
}

export function flintSubmission(step: number, prov: number, final: number, fields: Fields = {}): Fields {
  const code = `int main() { return ${step}; }\n`
  return {
    agent: 'agent1',
    step,
    round: step,
    file: 'solution.cpp',
    status: 'done',
    prov,
    final,
    infra: false,
    code,
    ...fields,
  }
}

/** One list of turns for each agent. */
export function flintTrace(turns: Fields[][], fields: Fields = {}): Fields {
  return { agents: turns.map((own, index) => ({ name: `agent${index + 1}`, turns: own })), submissions: [], ...fields }
}

/** A `trace` that isn't text is written as JSON. */
export function flintRow(id: string, { trace = flintTrace([[flintTurn(1)]]), ...fields }: Fields = {}): Fields {
  return {
    id,
    run: 'run',
    rollout: 0,
    trained_on: true,
    pid: '1',
    final_score: 0,
    generated_tokens: 10n,
    model: 'synthetic',
    settings: '{"seed": 1}',
    system_prompt: 'You have a shell.',
    first_user_messages: JSON.stringify([`Solve ${id}.`]),
    submissions: null,
    ...fields,
    trace: typeof trace === 'string' || trace === null ? trace : JSON.stringify(trace),
  }
}

export function flintParquet(rows: Fields[], options?: Parameters<typeof parquetOf>[2]): Uint8Array {
  return parquetOf(rows, FLINT_TYPES, options)
}

/** Hex digits that don't compress, the same for the same seed. */
export function noise(seed: unknown, length: number): string {
  return createHash('shake256', { outputLength: length / 2 })
    .update(String(seed))
    .digest('hex')
}

/** An episode that takes about this many bytes in its file. */
export function bulkyRow(id: string, bytes: number, fields: Fields = {}): Fields {
  return flintRow(id, { trace: flintTrace([[flintTurn(1, { output: noise(id, bytes) })]]), ...fields })
}
