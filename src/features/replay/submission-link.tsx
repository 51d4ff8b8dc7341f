import type { ComponentProps, ReactNode } from 'react'
import { formatCount } from '../../lib/format.ts'
import { LinkTo } from '../../state/link-to.tsx'

interface Props extends Omit<ComponentProps<typeof LinkTo>, 'change'> {
  submission: number
}

/** Goes to a submission's code and its turn. */
export function SubmissionLink({ submission, children, ...rest }: Props): ReactNode {
  return (
    <LinkTo {...rest} change={{ agent: undefined, turn: undefined, sub: submission + 1 }}>
      {children ?? `submission ${formatCount(submission + 1)}`}
    </LinkTo>
  )
}
