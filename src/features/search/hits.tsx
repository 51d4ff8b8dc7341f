import { useMemo, type ReactNode } from 'react'
import { useStore } from 'zustand'
import { isUnderWay } from '../../analysis/scan.ts'
import { linkToRow } from '../../browser/dataset/row-link.ts'
import type { SearchState } from '../../browser/dataset/session.ts'
import { useRows } from '../../browser/queries/table-rows.ts'
import type { Table } from '../../dataset/state.ts'
import { formatCount, formatPercent, formatScore, plural } from '../../lib/format.ts'
import { equalsFilter } from '../../table/filter.ts'
import { searchColumnName, type FindQuery } from '../../episode/find.ts'
import { placeOfHit, type Found } from '../../analysis/search.ts'
import { columnNamed } from '../../db/where.ts'
import { useLink } from '../../state/link-store.ts'
import { LinkTo } from '../../state/link-to.tsx'
import { wilson } from '../../stats/estimate.ts'
import { Empty } from '../../ui/messages.tsx'
import { VirtualList } from '../../ui/virtual-list.tsx'
import { NO_EPISODE } from '../../url/link.ts'

interface Props {
  table: Table
  latest: NonNullable<SearchState['latest']>
  revision: number
}

export function Hits({
  table,
  latest: { column: results, keys: asked, isOverAll, sampledFrom },
  revision,
}: Props): ReactNode {
  const { query } = results.task
  const isBusy = useStore(results.scan.store, isUnderWay)
  const total = isOverAll ? table.rowCount : asked.length
  const filters = useLink((link) => (link.searchesAll ? undefined : link.filters)) ?? []
  const [read, hits] = useMemo(() => {
    const done = isOverAll ? [...results.byKey.keys()] : asked.filter((key) => results.byKey.has(key))
    return [done.length, Float64Array.from(done.filter((key) => results.byKey.get(key))).toSorted()] as const
    // oxlint-disable-next-line exhaustive-deps -- `results` grows in place
  }, [results, asked, isOverAll, revision, results.version])
  const column = sampledFrom === undefined && !isBusy ? columnNamed(table, searchColumnName(query)) : undefined
  const others = filters.filter((filter) => filter.column !== column?.name)
  const { mean, low, high } = wilson(hits.length / read, read)
  return (
    <>
      <div className="toolbar">
        <strong role="status" data-testid="hit-count">
          {formatCount(hits.length)} of {plural(read, sampledFrom === undefined ? 'episode' : 'sampled episode')}
          {read < total && (isBusy ? ' so far' : `; ${formatCount(total - read)} not read`)}
        </strong>
        <span className="muted clipped hit-query">{searchColumnName(query).replace('search:', 'match')}</span>
        {sampledFrom !== undefined && read > 0 && (
          <span className="badge warn">
            Estimate: {formatPercent(mean)} of all {formatCount(sampledFrom)} (95% interval {formatPercent(low)} to{' '}
            {formatPercent(high)})
          </span>
        )}
        <span className="spacer" />
        {column && (
          <>
            <LinkTo
              className="button"
              change={{
                ...NO_EPISODE,
                view: 'episodes',
                find: query,
                filters: [...others, equalsFilter(column.name, true)],
              }}
            >
              List them
            </LinkTo>
            <LinkTo className="button" change={{ view: 'runs', measure: column.name, filters: others }}>
              Chart the rate
            </LinkTo>
          </>
        )}
      </div>
      {hits.length > 0 ? (
        <VirtualList label="Hits" className="hits" count={hits.length} rowHeight={70}>
          {(index) => (
            <HitCard table={table} hits={hits} index={index} found={results.byKey.get(hits[index]!)!} query={query} />
          )}
        </VirtualList>
      ) : (
        !isBusy && read > 0 && <Empty title="No episode that was read has it." />
      )}
    </>
  )
}

function HitCard({
  table,
  hits,
  index,
  found,
  query,
}: {
  table: Table
  hits: Float64Array
  index: number
  found: Found
  query: FindQuery
}): ReactNode {
  const { roles } = table
  const key = hits[index]!
  const columns = [...(roles.run ?? []), roles.step, roles.problem, roles.score].flatMap(
    (name) => columnNamed(table, name) ?? [],
  )
  const cells = useRows(table, hits, [index, index], columns).get(key)?.cells
  const cell = (name: string | undefined): unknown => cells?.get(name ?? '') ?? undefined
  const facts = [
    roles.run
      ?.map(cell)
      .filter((value) => value !== undefined)
      .join(' / '),
    Number(cell(roles.step)) >= 0 && `step ${cell(roles.step)}`,
    cell(roles.problem) !== undefined && `problem ${cell(roles.problem)}`,
    cell(roles.score) !== undefined && `score ${formatScore(Number(cell(roles.score)))}`,
    plural(found.matches, 'match', 'matches'),
  ]
  const episode = {
    ...NO_EPISODE,
    ...linkToRow(true, key, found.id),
    view: 'episodes' as const,
    find: query,
    diff: undefined,
    show: undefined,
  }
  return (
    <div className="hit">
      <p className="group">
        <LinkTo className="mono" change={episode}>
          {found.id}
        </LinkTo>
        <span className="muted clipped">{facts.filter(Boolean).join(' · ')}</span>
      </p>
      {found.hits.map((hit, position) => (
        <LinkTo
          key={position}
          className="hit-line"
          change={{ ...episode, agent: hit.agent, turn: hit.turn, sub: hit.sub, doc: hit.doc }}
        >
          <span className="muted clipped">{placeOfHit(hit)}</span>
          <span className="mono clipped">
            {hit.before}
            <mark className="match">{hit.match}</mark>
            {hit.after}
          </span>
        </LinkTo>
      ))}
    </div>
  )
}
