import { useEffect, useEffectEvent, useState } from 'react'

/** Creates an editor in a task of its own, apart from React's, and disposes of it once other clean-ups are done with it. */
export function useEditor<Editor extends { dispose(): void }>(create: () => Editor): Editor | undefined {
  const [editor, setEditor] = useState<Editor>()
  const onCreate = useEffectEvent(create)
  useEffect(() => {
    let created: Editor | undefined
    const timer = setTimeout(() => setEditor((created = onCreate())))
    return () => {
      clearTimeout(timer)
      queueMicrotask(() => created?.dispose())
    }
  }, [])
  return editor
}
