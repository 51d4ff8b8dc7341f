import { PanelRightClose, PanelRightOpen } from 'lucide-react'
import { useEffect, useEffectEvent, type ReactNode } from 'react'
import { IconButton } from '../../../ui/icon-button.tsx'
import { useCollapse } from '../../../ui/split-panes.tsx'

/** Brings a hidden code pane back, on a click or when a submission is asked for. */
export function CodeToggle({ isChosen, submission }: { isChosen: boolean; submission: number | undefined }): ReactNode {
  const pane = useCollapse()
  const expand = useEffectEvent(() => pane?.isCollapsed && pane.toggle())
  useEffect(() => {
    if (isChosen) expand()
  }, [isChosen, submission])
  return (
    pane?.isCollapsed && (
      <IconButton className="outlined code-toggle" icon={PanelRightOpen} label="Show the code" onClick={pane.toggle} />
    )
  )
}

export function HideCode(): ReactNode {
  const pane = useCollapse()
  return pane && <IconButton icon={PanelRightClose} label="Hide the code" onClick={pane.toggle} />
}
