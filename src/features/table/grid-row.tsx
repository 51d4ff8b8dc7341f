import clsx from 'clsx'
import type { ReactNode } from 'react'
import type { Table } from '../../data/dataset/dataset-store.ts'
import type { TableRow } from '../../data/dataset/tables.ts'
import { LinkTo } from '../../state/link-to.tsx'
import { cellText, isRightAligned } from './cell-text.ts'
import type { ShownColumn } from './column-layout.ts'
import { linkToRow } from './row-selection.ts'

export const ROW_HEIGHT = 28

interface Props {
  table: Table
  /** Undefined until it has arrived. */
  row: TableRow | undefined
  position: number
  top: number
  /** The width of the columns that are scrolled out to the left. */
  indent: number
  columns: ShownColumn[]
  scoreExtent: [number, number] | null | undefined
  isSelected: boolean
}

export function GridRow({ table, row, position, top, indent, columns, scoreExtent, isSelected }: Props): ReactNode {
  const style = { top, paddingLeft: indent }
  if (!row) return <div className="grid-row" style={style} />
  return (
    <LinkTo
      change={isSelected ? {} : linkToRow(table, row.key, row.id)}
      className="grid-row"
      style={style}
      role="row"
      tabIndex={-1}
      draggable={false}
      aria-rowindex={position + 2}
      aria-selected={isSelected}
      // The row may scroll out of existence; the grid keeps the keys.
      onClick={({ currentTarget }) => currentTarget.closest<HTMLElement>('.grid')!.focus({ preventScroll: true })}
    >
      {columns.map(({ column, width }) => {
        const cell = row.cells.get(column.name)
        const isLabel = column.name === table.roles.id || column.name === table.roles.problem
        const isScore = column.name === table.roles.score
        return (
          <span
            key={column.name}
            role="gridcell"
            className={clsx('grid-cell', {
              mono: column.name === table.roles.id,
              muted: cell === null,
              score: isScore,
              right: isRightAligned(column) && !isScore,
            })}
            style={{ width }}
            title={cell == null ? undefined : String(cell)}
          >
            {isLabel && cell != null ? String(cell) : cellText(cell, column)}
            {isScore && typeof cell === 'number' && <ScoreBar score={cell} extent={scoreExtent ?? [0, 1]} />}
          </span>
        )
      })}
    </LinkTo>
  )
}

function ScoreBar({ score, extent }: { score: number; extent: [number, number] }): ReactNode {
  const [least, greatest] = [Math.min(0, extent[0]), Math.max(1, extent[1])]
  return (
    <span className="score-track">
      <span style={{ width: `${Math.min(1, (score - least) / (greatest - least)) * 100}%` }} />
    </span>
  )
}
