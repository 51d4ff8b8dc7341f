import { memo, useDeferredValue, type ReactNode } from 'react'
import type { Table } from '../../data/dataset/dataset-store.ts'
import type { Study } from '../../data/queries/study.ts'
import { measureOf } from '../../figures/measure.ts'
import { StudyView, useLinkedStudy, useMeasured } from '../../figures/study-view.tsx'
import { Curves } from './curves.tsx'
import { Distributions } from './distributions.tsx'
import { OutcomeFigures } from './outcome-figures.tsx'
import { RunList } from './run-list.tsx'
import { ScoreFigures } from './score-figures.tsx'
import { StepGroups } from './step-groups.tsx'
import './runs.css'

export default function RunsView({ table, filters }: { table: Table; filters: ReactNode }): ReactNode {
  const rates = table.columns.flatMap(({ name, per }) => (per ? name : []))
  const query = useLinkedStudy(table, { numbers: rates })
  const measured = useMeasured(table)
  return (
    <StudyView table={table} query={query} toolbar={filters}>
      {(study) => <Figures study={study} measured={measured!} />}
    </StudyView>
  )
}

const Figures = memo(function Figures({ study, measured }: { study: Study; measured: string }): ReactNode {
  // The first screen's figures come first.
  const isRestDue = useDeferredValue(true, false)
  // The study on screen may still be the one from before the measure changed.
  const measure = measureOf(study, measured) ?? measureOf(study, study.table.roles.score)
  if (!measure) return null
  return (
    <div className="runs">
      <div className="figures">
        <StepGroups study={study} />
        <RunList study={study} measure={measure} />
      </div>
      <div className="figures">
        <Curves study={study} measure={measure} />
        {isRestDue && (
          <>
            <OutcomeFigures study={study} />
            <ScoreFigures study={study} measure={measure} />
            <Distributions study={study} measure={measure} />
          </>
        )}
      </div>
    </div>
  )
})
