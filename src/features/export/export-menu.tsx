import { lazy, Suspense, useState, type ReactNode } from 'react'
import { isPartial, useDataset, type Table } from '../../browser/dataset/dataset-store.ts'
import { engine } from '../../browser/engine/instance.ts'
import { SaveTable } from '../../charts/save-table.tsx'
import { exportQuery } from '../../db/rows.ts'
import { currentLink } from '../../state/link-store.ts'

const SamplesDialog = lazy(() => import('./samples-dialog.tsx'))

export function ExportMenu({ table }: { table: Table }): ReactNode {
  const [isOpen, setOpen] = useState(false)
  const partial = useDataset(isPartial)
  const isSettled = useDataset((dataset) => dataset.phase === 'settled')
  const parquet = (): Promise<Uint8Array> => engine.parquet(exportQuery(table, currentLink(), currentLink().sort))
  return (
    <>
      <SaveTable
        name={table.name}
        heading={`The filtered table, every column${partial ? ' (partial)' : ''}`}
        isCompact
        parquet={parquet}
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
