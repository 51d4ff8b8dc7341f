import { useEffect, useState, type ReactNode } from 'react'
import { openLocalFiles } from './open-local.ts'
import './open.css'

const carriesFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false

/** Files and folders can be dropped anywhere in the window. */
export function DropTarget({ children }: { children: ReactNode }): ReactNode {
  const [isOver, setOver] = useState(false)
  useEffect(() => {
    const listening = new AbortController()
    const on = (type: 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!carriesFiles(event)) return
        event.preventDefault()
        handle(event)
      }
      window.addEventListener(type, listener, { signal: listening.signal, capture: true })
    }
    on('dragover', () => setOver(true))
    on('dragleave', (event) => setOver(event.relatedTarget !== null))
    on('drop', (event) => {
      setOver(false)
      void openLocalFiles(event)
    })
    return () => listening.abort()
  }, [])
  return (
    <div className="pane">
      {children}
      {isOver && <div className="drop-veil">Drop to open. Nothing is uploaded.</div>}
    </div>
  )
}
