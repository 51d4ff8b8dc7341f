#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from 'commander'
import { version } from '../../package.json'
import { sentencesOf, UserError } from '../lib/user-error.ts'
import { bundle } from './bundle/bundle.ts'
import { DEFAULT_PORT, serve } from './serve.ts'
import { printSummary } from './summary.ts'
import { warn } from './terminal.ts'

const followLinks = new Option('--follow-links', 'take in files that symbolic links lead to outside the given paths')

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text)
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`)
  }
}

const program = new Command('rollscope').description('View, count and publish AI-agent rollouts.').version(version)

program
  .command('serve', { isDefault: true })
  .description('serve the app with these files or folders, to this computer only (the default command)')
  .argument('[paths...]', 'files or folders; with none, the synthetic sample')
  .option('--port <number>', `default: ${DEFAULT_PORT}, or any free one`, wholeNumber(0, 65_535))
  .addOption(followLinks)
  .action(serve)

program
  .command('summary')
  .description('count episodes, turns and scores')
  .argument('<paths...>', 'files or folders')
  .option('--json', 'print JSON')
  .action(printSummary)

program
  .command('bundle')
  .description('write a static site that opens on this data')
  .argument('<sources...>', 'files or folders to copy in, and Hub ids or URLs to refer to')
  .requiredOption('--out <folder>', 'a new or empty folder, or one that this command wrote')
  .option('--title <text>', "the dataset's name on the site")
  .addOption(
    new Option('--target <host>', '"plain" drops the size limits and the .gz endings that GitHub Pages needs')
      .choices(['pages', 'plain'])
      .default('pages'),
  )
  .addOption(followLinks)
  .action(bundle)

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1))

await program.parseAsync().catch((error: unknown) => {
  process.exitCode = 1
  if (error instanceof UserError) warn(sentencesOf(error.trouble))
  else if (error instanceof Error && 'syscall' in error)
    warn(`${error.message}. Check the path, its permissions and the free space.`)
  else throw error
})
