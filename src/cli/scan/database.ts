import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { startInNode } from '../start-in-node.ts'
import type { Database } from '../../db/database.ts'
import { siteFolder } from '../site.ts'

/** The site's own DuckDB, so that a filter means the same here as in a link. */
export function startDatabase(): Promise<Database> {
  const assets = join(siteFolder(), 'assets')
  return startInNode(
    readFileSync(
      join(
        assets,
        readdirSync(assets).find((name) => /^duckdb.*\.wasm$/.test(name))!,
      ),
    ),
  )
}
