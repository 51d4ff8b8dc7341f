import { chromium } from '@playwright/test'
import { launchOptions } from '../testing/browser.ts'
import { serveSite } from '../testing/site-server.ts'

const site = await serveSite()
const browser = await chromium.launch(launchOptions())
const page = await browser.newPage({ viewport: { width: 1600, height: 900 } })
await page.goto(`${site.url}#/?ep=15af2feaa576a79a&sub=20&diff=previous&sort=n_turns~desc`)
await Promise.all(['.line-insert', '.histogram'].map((selector) => page.locator(selector).first().waitFor()))
// The other columns' summaries follow the first.
await page.waitForTimeout(1000)
await page.screenshot({ path: 'docs/screenshot.png' })
await Promise.all([browser.close(), site.close()])
