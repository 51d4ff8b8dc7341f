import { useDeferredValue, useState, type ReactNode } from 'react'
import type { OpenRow } from '../../browser/episode/open-row.ts'
import type { Outline } from '../../episode/outline.ts'
import { browserStore } from '../../state/storage.ts'
import { PHONE, useMediaQuery } from '../../ui/media-query.ts'
import { Notice } from '../../ui/messages.tsx'
import { SplitPanes } from '../../ui/split-panes.tsx'
import { CodePane } from './code/code-pane.tsx'
import { CodeToggle } from './code/code-toggle.tsx'
import { DocumentPane, useShownDocument } from './code/document-pane.tsx'
import { FindBar } from './find/find-bar.tsx'
import { FoundContext, useFinding } from './find/finding.ts'
import { useFollowedEnd, useReading } from './reading.ts'
import { ReplayControls } from './replay-controls.tsx'
import { Unfolding } from './text/unfolding.tsx'
import { Timeline } from './timeline/timeline.tsx'
import { TurnFilters } from './turn-filters.tsx'
import { TurnList } from './turns/turn-list.tsx'

export function Replay({ row, outline }: { row: OpenRow; outline: Outline }): ReactNode {
  const reading = useReading(outline)
  const finding = useFinding(row, outline, reading)
  useFollowedEnd(outline, reading)
  const isPhone = useMediaQuery(PHONE)
  const document = useShownDocument(outline)
  const [showsCode, setShowsCode] = useState(false)
  const [inView, setInView] = useState<[number, number]>()
  // The turns are what the reader came for, so the code's pane is filled a moment later.
  const isCodeDue = useDeferredValue(true, false)

  const turns = (
    <div className="pane">
      <TurnList row={row} outline={outline} reading={reading} onInView={setInView} />
      <CodeToggle isChosen={reading.isSubmissionChosen || document >= 0} submission={reading.submission} />
    </div>
  )
  // Lanes need the width, so the code shows beside them only when it is asked for.
  const hasCode = reading.submission !== undefined && (!reading.hasLanes || reading.isSubmissionChosen)
  const code =
    document >= 0 ? (
      <DocumentPane row={row} outline={outline} index={document} />
    ) : (
      hasCode && (
        <>{isCodeDue && <CodePane row={row} outline={outline} submission={reading.submission!} reading={reading} />}</>
      )
    )
  return (
    <Unfolding>
      <FoundContext value={finding.found}>
        {[...outline.warnings, reading.fault].map((warning) => warning && <Notice key={warning}>{warning}</Notice>)}
        {outline.turns.count > 1 && (
          <Timeline row={row} outline={outline} reading={reading} inView={inView} matches={finding.found?.matches} />
        )}
        <div className="toolbar">
          <ReplayControls outline={outline} reading={reading} hasKeys />
          <TurnFilters outline={outline} reading={reading} />
          <FindBar finding={finding} />
        </div>
        {isPhone ? (
          <>
            {(showsCode && code) || turns}
            {code && (
              <button className="phone-switch" onClick={() => setShowsCode(!showsCode)}>
                {showsCode ? 'Show the turns' : `Show the ${outline.documents[document]?.name.toLowerCase() ?? 'code'}`}
              </button>
            )}
          </>
        ) : (
          <SplitPanes
            id="code"
            storage={browserStore}
            firstPercent={56}
            first={turns}
            second={code}
            collapsible="second"
          />
        )}
      </FoundContext>
    </Unfolding>
  )
}
