import type { ReactNode } from 'react'
import { Popover } from '../../ui/popover.tsx'
import type { ColumnLayout } from './column-layout.ts'
import { ColumnList } from './column-list.tsx'

export function ColumnPicker({ layout: { all, shown, setVisible, reset } }: { layout: ColumnLayout }): ReactNode {
  const shownNames = new Set(shown.map(({ column }) => column.name))
  const allNames = all.map(({ name }) => name)
  return (
    <Popover label="Columns" align="end" trigger={<button>Columns</button>}>
      {() => (
        <>
          <ColumnList columns={all} onEnter={({ name }) => setVisible([name], !shownNames.has(name))}>
            {({ name, kind }) => (
              <label key={name} className="option">
                <input
                  type="checkbox"
                  aria-label={name}
                  checked={shownNames.has(name)}
                  onChange={(event) => setVisible([name], event.target.checked)}
                />
                <span className="clipped" title={name}>
                  {name}
                </span>
                <span className="muted">{kind}</span>
              </label>
            )}
          </ColumnList>
          <div className="group">
            <span className="muted list-note spacer">
              {shown.length} of {all.length} shown
            </span>
            <button onClick={() => setVisible(allNames, true)}>Show all</button>
            <button onClick={reset}>Reset</button>
          </div>
        </>
      )}
    </Popover>
  )
}
