import { useState, type ReactNode } from 'react'
import { isPartial, useDataset, type Table } from '../../data/dataset/dataset-store.ts'
import { useRunsReport, withoutUntrained, type RunSummary } from '../../data/queries/run-summaries.ts'
import { plural } from '../../lib/format.ts'
import { troubleOf } from '../../lib/user-error.ts'
import { equalsFilter, type Filter } from '../../model/filter.ts'
import { navigate, useLink, useSelection } from '../../state/link-store.ts'
import { showRolesDialog } from '../../state/roles-dialog.ts'
import { NO_EPISODE } from '../../url/link.ts'
import { Empty, TroubleCard, Waiting } from '../../ui/messages.tsx'
import { Distributions } from './distributions.tsx'
import { RunList } from './run-list.tsx'
import { StepChart } from './step-chart.tsx'
import './runs.css'

interface Props {
  table: Table
  filters: ReactNode
}

export default function RunsView(props: Props): ReactNode {
  if (props.table.roles.score !== undefined) return <ScoredRuns {...props} />
  return (
    <Empty title="This dataset has no score column, so there is nothing to chart.">
      <button onClick={showRolesDialog}>Choose one</button>
    </Empty>
  )
}

function ScoredRuns({ table, filters }: Props): ReactNode {
  const selection = useSelection()
  const includeUntrained = useLink((link) => link.includeUntrained)
  const partialMark = useDataset(isPartial) && <span className="badge warn">partial</span>
  const { data: report, error } = useRunsReport(table, selection, includeUntrained)
  const [emphasised, setEmphasised] = useState<number>()
  const { roles } = table

  /** Lists exactly the episodes behind a figure. */
  const listEpisodes = (run: RunSummary, extra: Filter[] = []): void => {
    const base = includeUntrained || report?.untrained === 0 ? selection : withoutUntrained(table, selection)
    const own = [...(roles.run ?? []).map((column, index) => equalsFilter(column, run.values[index])), ...extra]
    const exact = new Set(own.filter(({ operator }) => operator === 'eq').map(({ column }) => column))
    const all = [...base.filters.filter(({ column }) => !exact.has(column)), ...own]
    const distinct = new Map(all.map((filter) => [JSON.stringify(filter), filter]))
    navigate({ ...NO_EPISODE, view: 'episodes', filters: [...distinct.values()] })
  }
  const trainingRuns = report?.runs.filter((run) => run.curve.length > 0) ?? []

  return (
    <div className="pane">
      <div className="toolbar">
        {filters}
        {report && report.untrained > 0 && (
          <p className="muted untrained-note">
            {plural(report.untrained, 'episode')} that {report.untrained === 1 ? 'was' : 'were'} not trained on{' '}
            {report.untrained === 1 ? 'is' : 'are'} {includeUntrained ? 'included' : 'left out'} ·{' '}
            <button className="link" onClick={() => navigate({ includeUntrained: !includeUntrained })}>
              {includeUntrained ? 'leave out' : 'include'}
            </button>
          </p>
        )}
      </div>
      {error ? (
        <div className="centred">
          <TroubleCard trouble={troubleOf(error)} />
        </div>
      ) : !report ? (
        <Waiting>Adding up the runs…</Waiting>
      ) : report.runs.length === 0 ? (
        <Empty title="No episode is left to chart.">
          {report.untrained > 0 ? (
            <button onClick={() => navigate({ includeUntrained: true })}>Include those that were not trained on</button>
          ) : (
            <button onClick={() => navigate({ filters: [], text: '' })}>Clear the filters</button>
          )}
        </Empty>
      ) : (
        <div className="runs">
          <section className="card run-list">
            <RunList runs={report.runs} mark={partialMark} onEmphasise={setEmphasised} onList={listEpisodes} />
          </section>
          <div className="run-charts">
            {trainingRuns.length > 0 && (
              <section className="card">
                <header>
                  <h2>Mean score by RL step</h2>
                  {partialMark}
                  <span className="muted">click a point to list its episodes</span>
                </header>
                <StepChart
                  runs={trainingRuns}
                  emphasised={emphasised}
                  onList={(run, step) => listEpisodes(run, [equalsFilter(roles.step!, step)])}
                />
              </section>
            )}
            <section className="card">
              <header>
                <h2>Score distribution</h2>
                {partialMark}
                <span className="muted">the line is the mean; click a bar to list its episodes</span>
              </header>
              <Distributions
                runs={report.runs}
                bins={report.bins}
                score={table.columns.find(({ name }) => name === roles.score)!}
                onList={listEpisodes}
              />
            </section>
          </div>
        </div>
      )}
    </div>
  )
}
