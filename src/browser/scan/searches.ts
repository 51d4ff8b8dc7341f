import { create } from 'zustand'
import { troubleOf, type Trouble } from '../../lib/user-error.ts'
import { patternOf, searchColumnName, type FindQuery } from '../../episode/find.ts'
import { addColumns, onNewDataset } from '../dataset/added-columns.ts'
import type { Table } from '../dataset/dataset-store.ts'
import { ScanResults } from './scan-results.ts'
import { Scan } from './scan.ts'

export type SearchResults = ScanResults<{ kind: 'search'; query: FindQuery }>

export interface SearchState {
  /** The latest search, and the episodes that it is over. */
  latest?: {
    results: SearchResults
    keys: number[]
    /** Set if they are a random sample of this many. */ sampledFrom?: number
  }
  /** Changes as its results grow. */
  revision: number
  trouble?: Trouble
}

export const searchScan = new Scan()
export const useSearch = create<SearchState>(() => ({ revision: 0 }))

const known = new Map<string, SearchResults>()

onNewDataset(() => {
  searchScan.reset()
  known.clear()
  useSearch.setState({ revision: 0 }, true)
})

export function resultsOf({ text, field, isRegex, matchesCase }: FindQuery): SearchResults {
  const query = { text, field, isRegex, matchesCase }
  const name = searchColumnName(query)
  return known.get(name) ?? known.set(name, new ScanResults({ kind: 'search', query })).get(name)!
}

const grow = (): void => useSearch.setState(({ revision }) => ({ revision: revision + 1 }))

/** A sample's results become no column: a chart of it would pass for one of all the episodes. */
export async function search(table: Table, query: FindQuery, keys: number[], sampledFrom?: number): Promise<void> {
  try {
    patternOf(query)
    const results = resultsOf(query)
    await results.restore(table)
    useSearch.setState({ latest: { results, keys, sampledFrom }, trouble: undefined })
    await results.complete(searchScan, table, keys, grow)
    if (sampledFrom === undefined) await addSearchColumn(table, results)
    grow()
  } catch (error) {
    useSearch.setState({ trouble: troubleOf(error) })
  }
}

/** From what earlier visits found, if anything. */
export async function restoreSearch(table: Table, query: FindQuery): Promise<void> {
  await resultsOf(query).restore(table)
  await addSearchColumn(table, resultsOf(query))
}

async function addSearchColumn(table: Table, { task, byKey }: SearchResults): Promise<void> {
  if (byKey.size === 0) return
  const name = searchColumnName(task.query)
  const values = [...byKey.values()].map((found) => found !== null)
  // DuckDB can't tell two names apart by case, so the later search takes the place of the earlier.
  await addColumns(
    table,
    name.toLowerCase(),
    [...byKey.keys()],
    [{ name, kind: 'boolean', added: 'prominent', values }],
  )
}
