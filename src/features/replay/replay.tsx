import { useState, type ReactNode } from 'react'
import type { OpenRow } from '../../data/episode/open-row.ts'
import type { Outline } from '../../model/outline.ts'
import { browserStore } from '../../state/storage.ts'
import { PHONE, useMediaQuery } from '../../ui/media-query.ts'
import { Notice } from '../../ui/messages.tsx'
import { SplitPanes } from '../../ui/split-panes.tsx'
import { CodePane } from './code/code-pane.tsx'
import { useReading } from './reading.ts'
import { ReplayControls } from './replay-controls.tsx'
import { Unfolding } from './text/unfolding.tsx'
import { TurnList } from './turns/turn-list.tsx'

export function Replay({ row, outline }: { row: OpenRow; outline: Outline }): ReactNode {
  const reading = useReading(outline)
  const isPhone = useMediaQuery(PHONE)
  const [showsCode, setShowsCode] = useState(false)
  const turns = (
    <div className="pane">
      <ReplayControls outline={outline} reading={reading} />
      <TurnList row={row} outline={outline} reading={reading} />
    </div>
  )
  const code = reading.submission !== undefined && (
    <CodePane row={row} outline={outline} submission={reading.submission} reading={reading} />
  )
  return (
    <Unfolding>
      {[...outline.warnings, reading.fault].map((warning) => warning && <Notice key={warning}>{warning}</Notice>)}
      {isPhone ? (
        <>
          {(showsCode && code) || turns}
          {code && (
            <button className="phone-switch" onClick={() => setShowsCode(!showsCode)}>
              {showsCode ? 'Show the turns' : 'Show the code'}
            </button>
          )}
        </>
      ) : (
        <SplitPanes
          id="code"
          storage={browserStore}
          firstPercent={57}
          first={turns}
          second={code}
          collapsible="second"
        />
      )}
    </Unfolding>
  )
}
