import { Popover as Radix } from 'radix-ui'
import { useState, type ReactElement, type ReactNode } from 'react'

interface Props {
  label: string
  trigger: ReactElement
  align?: 'start' | 'end'
  /** Called only while it is open. */
  children(close: () => void): ReactNode
}

export function Popover({ label, trigger, align = 'start', children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false)
  return (
    <Radix.Root open={isOpen} onOpenChange={setOpen}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      {isOpen && (
        <Radix.Portal>
          <Radix.Content className="popover" aria-label={label} align={align} sideOffset={4} collisionPadding={8}>
            {children(() => setOpen(false))}
          </Radix.Content>
        </Radix.Portal>
      )}
    </Radix.Root>
  )
}
