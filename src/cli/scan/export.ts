import { createWriteStream, existsSync } from 'node:fs'
import { rename, rm } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { plural } from '../../lib/format.ts'
import { UserError } from '../../lib/user-error.ts'
import { addCounts, describeCounts, NO_COUNTS, sampler, type SampleOptions } from '../../analysis/samples.ts'
import { canPickBest, heldOutCountQuery, sampleKeysQuery, type SamplePick } from '../../db/sample-rows.ts'
import { warn } from '../terminal.ts'
import { openEpisodes, type SourceOptions } from './episodes.ts'

interface Options extends SourceOptions, SampleOptions, SamplePick {
  out?: string
  force?: boolean
}

export async function exportSamples(sources: string[], options: Options): Promise<void> {
  const { out, force, best, includeHeldOut } = options
  if (out !== undefined && existsSync(out) && !force)
    throw new UserError(`${out} exists.`, 'Choose another name, or add --force.')
  const { database, table, selection, scan } = await openEpisodes(sources, options)
  if (best && !canPickBest(table))
    throw new UserError('--best needs a score and a problem, and this data lacks one.', 'Leave it out.')
  const heldOut = database.rows(heldOutCountQuery(table, selection))[0]![0] as number
  if (heldOut > 0 && !includeHeldOut)
    warn(`Left out: ${plural(heldOut, 'held-out episode')}. --include-held-out takes them in.`)

  let counts = NO_COUNTS
  async function* lines(): AsyncIterable<Uint8Array> {
    for await (const { results, extra } of scan(
      database.numbers(sampleKeysQuery(table, selection, options)),
      sampler(options),
    )) {
      counts = results.reduce(addCounts, counts)
      yield* extra.stream()
    }
    if (counts.samples === 0)
      throw new UserError('These filters and options leave no reply to learn.', 'Nothing was written.')
  }
  if (out === undefined) await pipeline(lines, process.stdout, { end: false })
  else {
    // An export that is cut short must not pass for a whole one.
    const partial = `${out}.${process.pid}.partial`
    await pipeline(lines, createWriteStream(partial))
      .then(() => rename(partial, out))
      .finally(() => rm(partial, { force: true }))
  }
  warn(`Exported ${describeCounts(counts)}.`)
}
