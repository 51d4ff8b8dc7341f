import { useEffect, useRef, type ReactNode } from 'react'
import { languageOf, monaco, READ_ONLY } from './monaco.ts'

interface Props {
  code: string
  /** Its ending picks the highlighting. */
  file: string
}

export default function CodeView({ code, file }: Props): ReactNode {
  const host = useRef<HTMLDivElement>(null)
  const scroll = useRef({ scrollTop: 0, scrollLeft: 0 })
  const editor = useRef<monaco.editor.IStandaloneCodeEditor>(null)

  useEffect(() => {
    const created = monaco.editor.create(host.current!, { ...READ_ONLY, model: null, ariaLabel: 'Submitted code' })
    editor.current = created
    return () => created.dispose()
  }, [])

  useEffect(() => {
    const model = monaco.editor.createModel(code, languageOf(file))
    const view = editor.current!
    view.setModel(model)
    // The same place in the next version, so that one function can be watched as it changes.
    view.setScrollPosition(scroll.current)
    const scrolling = view.onDidScrollChange(
      ({ scrollTop, scrollLeft }) => (scroll.current = { scrollTop, scrollLeft }),
    )
    return () => {
      scrolling.dispose()
      model.dispose()
    }
  }, [code, file])

  return <div ref={host} className="code-view" />
}
