import type { ReactNode } from 'react'
import type { OpenRow } from '../../browser/episode/open-row.ts'
import { useFields } from '../../browser/queries/row-queries.ts'
import { troubleOf } from '../../lib/user-error.ts'
import { TroubleCard, Waiting } from '../../ui/messages.tsx'
import { FoldedText } from './text/folded-text.tsx'
import { Images } from './text/images.tsx'
import { Unfolding } from './text/unfolding.tsx'

/** Every column of the row, heavy ones too, as stored. */
export function RawRow({ row }: { row: OpenRow }): ReactNode {
  const { data: fields, error, refetch } = useFields(row)
  if (error) {
    return (
      <div className="centred">
        <TroubleCard trouble={troubleOf(error)}>
          <button onClick={() => void refetch()}>Retry</button>
        </TroubleCard>
      </div>
    )
  }
  if (!fields) return <Waiting>Reading the whole row…</Waiting>
  return (
    <Unfolding>
      <div className="raw-row" tabIndex={0} data-keys="ArrowUp ArrowDown">
        <dl>
          {fields.map(({ name, passage, images }) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd className="mono">
                {images.length > 0 && <Images sources={images} />}
                {passage ? (
                  <FoldedText row={row} source={{ field: name }} passage={passage} noun={name} />
                ) : (
                  <span className="muted">null</span>
                )}
              </dd>
            </div>
          ))}
        </dl>
      </div>
    </Unfolding>
  )
}
