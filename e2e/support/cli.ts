import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { resolve } from 'node:path'
import { writeFiles, type Files } from '../../testing/format-fixtures.ts'
import { test as base } from './test.ts'

const CLI = resolve('dist-cli/rollscope.js')

export function rollscope(...args: string[]) {
  return spawnSync(process.execPath, [CLI, ...args], { encoding: 'utf8' })
}

export const test = base.extend<{ folderOf(files: Files): string; serve(...args: string[]): Promise<string> }>({
  // oxlint-disable-next-line no-empty-pattern
  folderOf: async ({}, provide) => {
    const folders: string[] = []
    await provide((files) => folders[folders.push(writeFiles(files)) - 1])
    for (const folder of folders) rmSync(folder, { recursive: true })
  },
  // oxlint-disable-next-line no-empty-pattern
  serve: async ({}, provide) => {
    const children = []
    await provide(async (...args) => {
      const child = spawn(process.execPath, [CLI, '--port', '0', ...args])
      children.push(child)
      return /http:\S+/.exec(String(await once(child.stdout, 'data')))![0]
    })
    for (const child of children) child.kill()
  },
})
