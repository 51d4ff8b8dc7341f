import { PanelLeftClose, PanelLeftOpen, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../../ui/icon-button.tsx'
import { useCollapse } from '../../ui/split-panes.tsx'

interface Props {
  title: string | undefined
  actions: ReactNode
  onClose(): void
  children: ReactNode
}

export function DetailHeader({ title, actions, onClose, children }: Props): ReactNode {
  const table = useCollapse()
  return (
    <header className="detail-header">
      {table && (
        <IconButton
          icon={table.isCollapsed ? PanelLeftOpen : PanelLeftClose}
          label={table.isCollapsed ? 'Show the table' : 'Hide the table'}
          onClick={table.toggle}
        />
      )}
      <div className="detail-facts">
        {title !== undefined && (
          <h2 className="mono clipped" title={title}>
            {title}
          </h2>
        )}
        {children}
      </div>
      {actions}
      <IconButton icon={X} label="Close" onClick={onClose} />
    </header>
  )
}
