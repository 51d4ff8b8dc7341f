import { Suspense, type ReactNode } from 'react'
import { Boundary } from '../boundary.tsx'
import { Waiting } from '../messages.tsx'

export function EditorArea({ children }: { children: ReactNode }): ReactNode {
  return (
    <Boundary>
      <Suspense fallback={<Waiting>Loading the editor…</Waiting>}>{children}</Suspense>
    </Boundary>
  )
}
