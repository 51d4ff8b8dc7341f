import { addCounts, describeCounts, NO_COUNTS, type SampleOptions } from '../analysis/samples.ts'
import { planScan } from '../dataset/scan/plan.ts'
import { numbersOf } from '../db/engine.ts'
import { canPickBest, heldOutCountQuery, sampleKeysQuery, type SamplePick } from '../db/sample-rows.ts'
import { plural } from '../lib/format.ts'
import { UserError } from '../lib/user-error.ts'
import { openEpisodes } from './open.ts'
import { refuseToReplace, writeOutput, type OutputOptions } from './output.ts'
import type { SourceOptions } from './sources.ts'
import { warn } from './terminal.ts'

export async function exportSamples(
  sources: string[],
  options: SourceOptions & SampleOptions & SamplePick & OutputOptions,
): Promise<void> {
  refuseToReplace(options)
  const { dataset, table, selection, scan } = await openEpisodes(sources, options)
  const { engine } = dataset.host
  if (options.best && !canPickBest(table))
    throw new UserError('--best needs a score and a problem, and this data lacks one.', 'Leave it out.')
  const heldOut = (await engine.rows(heldOutCountQuery(table, selection)))[0]![0] as number
  if (heldOut > 0 && !options.includeHeldOut)
    warn(`Left out: ${plural(heldOut, 'held-out episode')}. --include-held-out takes them in.`)

  const plan = planScan(table.shards, await numbersOf(engine, sampleKeysQuery(table, selection, options)))
  let counts = NO_COUNTS
  await writeOutput(options, async (write) => {
    await scan.run(plan, { kind: 'samples', options }, ({ results, extra }) => {
      counts = results.reduce(addCounts, counts)
      return write(extra)
    })
    if (counts.samples === 0)
      throw new UserError('These filters and options leave no reply to learn.', 'Nothing was written.')
  })
  warn(`Exported ${describeCounts(counts)}.`)
}
