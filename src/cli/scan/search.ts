import { formatCount, plural } from '../../lib/format.ts'
import { patternOf, type Field } from '../../episode/find.ts'
import { placeOfHit, searcher } from '../../analysis/search.ts'
import { orderQuery } from '../../db/rows.ts'
import { say, warn } from '../terminal.ts'
import { openEpisodes, type SourceOptions } from './episodes.ts'

interface Options extends SourceOptions {
  field?: Field
  regex?: boolean
  case?: boolean
  json?: boolean
}

export async function search(text: string, sources: string[], options: Options): Promise<void> {
  const query = { text, field: options.field, isRegex: options.regex ?? false, matchesCase: options.case ?? false }
  // A bad regex is worth knowing of before a large dataset has been listed.
  patternOf(query)
  const { database, table, selection, scan } = await openEpisodes(sources, options)
  let [read, matching] = [0, 0]
  for await (const { results } of scan(database.numbers(orderQuery(table, selection, undefined)), searcher(query))) {
    read += results.length
    for (const found of results.filter((result) => result !== null)) {
      const hit = found.hits[0]!
      matching++
      say(
        options.json
          ? JSON.stringify(found)
          : [found.id, found.matches, placeOfHit(hit), hit.before + hit.match + hit.after].join('\t'),
      )
    }
  }
  warn(`${formatCount(matching)} of ${plural(read, 'episode')}`)
}
