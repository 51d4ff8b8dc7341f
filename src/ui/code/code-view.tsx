import { use, useEffect, useRef, useState, type ReactNode } from 'react'
import { loadMonaco } from './load-monaco.ts'
import type { monaco as Api } from './monaco.ts'

interface Props {
  code: string
  /** Its ending picks the highlighting. */
  file: string
}

/** Suspends until Monaco has loaded. */
export function CodeView({ code, file }: Props): ReactNode {
  const { monaco, languageOf, READ_ONLY } = use(loadMonaco())
  const host = useRef<HTMLDivElement>(null)
  const [editor, setEditor] = useState<Api.editor.IStandaloneCodeEditor>()

  // Creating the editor and filling it each get a task of their own, apart from React's.
  useEffect(() => {
    let created: Api.editor.IStandaloneCodeEditor | undefined
    const timer = setTimeout(() => {
      created = monaco.editor.create(host.current!, { ...READ_ONLY, model: null, ariaLabel: 'Submitted code' })
      setEditor(created)
    })
    return () => {
      clearTimeout(timer)
      created?.getModel()?.dispose()
      created?.dispose()
    }
  }, [monaco, READ_ONLY])

  useEffect(() => {
    if (!editor) return undefined
    const timer = setTimeout(() => {
      const model = editor.getModel()
      if (!model) return editor.setModel(monaco.editor.createModel(code, languageOf(file)))
      // The same place in the next version, so that one function can be watched as it changes.
      const scroll = { scrollTop: editor.getScrollTop(), scrollLeft: editor.getScrollLeft() }
      monaco.editor.setModelLanguage(model, languageOf(file))
      model.setValue(code)
      editor.setScrollPosition(scroll)
    })
    return () => clearTimeout(timer)
  }, [monaco, languageOf, editor, code, file])

  return <div ref={host} className="code-view" />
}
