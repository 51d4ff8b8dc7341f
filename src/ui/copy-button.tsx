import copy from 'clipboard-copy'
import { Check, Copy, X, type LucideIcon } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { IconButton } from './icon-button.tsx'

interface Props {
  text(): string | Promise<string>
  label: string
  icon?: LucideIcon
  showsLabel?: boolean
  className?: string
}

const FEEDBACK_MS = 1500
const OUTCOMES = {
  copied: { icon: Check, label: 'Copied' },
  refused: { icon: X, label: 'The browser refused to copy' },
}

export function CopyButton({ text, label, icon = Copy, showsLabel, className }: Props): ReactNode {
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES>()
  useEffect(() => {
    const timer = outcome && setTimeout(() => setOutcome(undefined), FEEDBACK_MS)
    return () => clearTimeout(timer)
  }, [outcome])
  const onClick = (): void => {
    Promise.resolve(text())
      .then(copy)
      .then(
        () => setOutcome('copied'),
        () => setOutcome('refused'),
      )
  }
  const shown = outcome ? OUTCOMES[outcome] : { icon, label }
  if (!showsLabel) return <IconButton {...shown} className={className} onClick={onClick} />
  return (
    <button className={className} style={{ minWidth: `${label.length + 1}ch` }} onClick={onClick}>
      {shown.label}
    </button>
  )
}
