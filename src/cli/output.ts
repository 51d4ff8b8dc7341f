import { existsSync } from 'node:fs'
import { open, rename, rm } from 'node:fs/promises'
import { UserError } from '../lib/user-error.ts'

export interface OutputOptions {
  out?: string
  force?: boolean
}

type Write = (content: Blob) => Promise<void>

export function refuseToReplace({ out, force }: OutputOptions): void {
  if (out !== undefined && existsSync(out) && !force)
    throw new UserError(`${out} exists.`, 'Choose another name, or add --force.')
}

/** To the file, or else to standard output. A file that is cut short must not pass for a whole one, so it gets its name last. */
export async function writeOutput({ out }: OutputOptions, produce: (write: Write) => Promise<void>): Promise<void> {
  if (out === undefined) {
    return produce(async (content) => {
      for await (const chunk of content.stream()) await new Promise((resolve) => process.stdout.write(chunk, resolve))
    })
  }
  const partial = `${out}.${process.pid}.partial`
  const file = await open(partial, 'w')
  await produce(async (content) => {
    for await (const chunk of content.stream()) await file.appendFile(chunk)
  })
    .finally(() => file.close())
    .then(() => rename(partial, out))
    .finally(() => rm(partial, { force: true }))
}
