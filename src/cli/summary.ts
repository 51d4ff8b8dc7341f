import { formatCount, formatScore, plural } from '../lib/format.ts'
import { sentencesOf, troubleOf, type Trouble } from '../lib/user-error.ts'
import { summarise, type Summary } from '../analysis/summary.ts'
import { holdsNoData } from '../io/listing.ts'
import { MANIFEST_NAME } from '../io/manifest.ts'
import { listDisk } from './disk-dataset.ts'
import { findFiles, requireExisting } from './disk-files.ts'
import { readingProgress, say, warn } from './terminal.ts'

export async function printSummary(paths: string[], { json }: { json?: boolean }): Promise<void> {
  const skipped: Summary['skipped'] = []
  const skip = (path: string, trouble: Trouble): void => void skipped.push({ path, reason: sentencesOf(trouble) })
  const existing: string[] = []
  for (const path of paths) {
    await requireExisting(path).then(
      () => existing.push(path),
      (error: unknown) => skip(path, troubleOf(error)),
    )
  }
  const { title, files, roles, troubles } = await listDisk(await findFiles(existing))
  for (const trouble of troubles) skip(MANIFEST_NAME, trouble)
  const { filesRead, ...counted } = await summarise(files, roles, readingProgress())
  const summary: Summary = { ...counted, skipped: [...skipped, ...counted.skipped] }
  if (filesRead === 0) process.exitCode = 1
  if (filesRead === 0 && summary.skipped.length === 0) warn(sentencesOf(holdsNoData(title).trouble))

  if (json) return say(JSON.stringify(summary, null, 2))
  for (const { reason } of summary.skipped) warn(`Skipped: ${reason}`)
  if (filesRead === 0) return
  const { episodes, turns, scored, meanScore } = summary
  const scores = scored > 0 ? `${formatCount(scored)} scored, mean score ${formatScore(meanScore)}` : 'none scored'
  say(`${plural(episodes, 'episode')}, ${plural(turns, 'turn')}, ${scores}`)
}
