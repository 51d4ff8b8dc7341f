import { lazy, Suspense, useState, type ReactNode } from 'react'
import { useDataset } from '../../browser/dataset/current-dataset.ts'
import { engine } from '../../browser/engine/instance.ts'
import { useExportRefusal } from '../../browser/queries/gaps.ts'
import { SaveTable } from '../../charts/save-table.tsx'
import { isPartial, type Table } from '../../dataset/state.ts'
import { exportQuery } from '../../db/rows.ts'
import { currentLink, useSelection } from '../../state/link-store.ts'

const SamplesDialog = lazy(() => import('./samples-dialog.tsx'))

export function ExportMenu({ table }: { table: Table }): ReactNode {
  const [isOpen, setOpen] = useState(false)
  const partial = useDataset(isPartial)
  const isSettled = useDataset((dataset) => dataset.phase === 'settled')
  const refusal = useExportRefusal(table, useSelection())
  const parquet = (): Promise<Uint8Array> => engine.parquet(exportQuery(table, currentLink(), currentLink().sort))
  return (
    <>
      <SaveTable
        name={table.name}
        heading={`The filtered table, every column${partial ? ' (partial)' : ''}`}
        isCompact
        parquet={parquet}
        refusal={refusal}
      >
        {table.format !== undefined && (
          <>
            <h3>The filtered episodes</h3>
            <button className="option" disabled={!isSettled} onClick={() => setOpen(true)}>
              Chats for fine-tuning…
            </button>
          </>
        )}
      </SaveTable>
      <Suspense>{isOpen && <SamplesDialog table={table} onClose={() => setOpen(false)} />}</Suspense>
    </>
  )
}
