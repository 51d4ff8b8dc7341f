import { readFileSync } from 'node:fs'
import type { Locator, Page } from '@playwright/test'

export function figure(page: Page, name: string | RegExp) {
  return page.getByRole('figure', { name, exact: true })
}

/** The cells of the row that begins with this name. */
export function cellsOf(within: Locator, name: string) {
  return within
    .getByRole('row')
    .filter({ has: within.page().getByRole('link', { name, exact: true }) })
    .getByRole('cell')
}

export async function downloadOf(page: Page, act: () => Promise<unknown>) {
  const [saved] = await Promise.all([page.waitForEvent('download'), act()])
  return readFileSync(await saved.path())
}

export async function saved(within: Locator, format: 'SVG' | 'CSV') {
  await within.getByRole('button', { name: 'Save this figure' }).click()
  const page = within.page()
  return String(await downloadOf(page, () => page.getByRole('button', { name: `Save as ${format}` }).click()))
}
