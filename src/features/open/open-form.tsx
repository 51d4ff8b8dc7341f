import { FileUp, FolderOpen } from 'lucide-react'
import { useRef, useState, type ChangeEvent, type FormEvent, type ReactNode } from 'react'
import { reopenDataset } from '../../data/dataset/current-dataset.ts'
import { currentLink, navigateAfresh } from '../../state/link-store.ts'
import { TroubleCard } from '../../ui/messages.tsx'
import { closeOpenDialog, openLocalFiles, useOpening } from './open-local.ts'

export function openSources(sources: string[]): void {
  const isOpenAlready = JSON.stringify(sources) === JSON.stringify(currentLink().sources)
  closeOpenDialog()
  navigateAfresh({ sources })
  if (isOpenAlready) reopenDataset()
}

export function AddressForm({ initial = '' }: { initial?: string }): ReactNode {
  const [text, setText] = useState(initial)
  // An address may hold a space, so only a line break, or a gap before the next one's scheme, separates two.
  const sources = text
    .split(/\n|[\s,;]+(?=https?:\/\/)/)
    .map((source) => source.trim())
    .filter(Boolean)
  const submit = (event: FormEvent): void => {
    event.preventDefault()
    if (sources.length > 0) openSources(sources)
  }
  return (
    <form className="address-form" onSubmit={submit}>
      <label htmlFor="addresses">Addresses</label>
      <div>
        <textarea
          id="addresses"
          className="mono"
          rows={Math.min(6, Math.max(2, sources.length))}
          spellCheck={false}
          autoFocus
          placeholder="https://example.org/rollouts/train-00000.parquet"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && submit(event)}
        />
        <button className="primary" disabled={sources.length === 0}>
          Open
        </button>
      </div>
      <p className="muted">Parquet files, one a line, or a folder that has a rollscope.json (end it with /).</p>
    </form>
  )
}

export function LocalPicker(): ReactNode {
  const trouble = useOpening((opening) => opening.trouble)
  const files = useRef<HTMLInputElement>(null)
  const folder = useRef<HTMLInputElement>(null)
  const onChange = async ({ nativeEvent, target }: ChangeEvent<HTMLInputElement>): Promise<void> => {
    await openLocalFiles(nativeEvent)
    // Lets the same choice be made again.
    target.value = ''
  }
  return (
    <>
      <div className="local-picker">
        <div className="group">
          <button onClick={() => files.current!.click()}>
            <FileUp /> Choose files
          </button>
          <button onClick={() => folder.current!.click()}>
            <FolderOpen /> Choose a folder
          </button>
        </div>
        <p className="muted">or drop them anywhere. They are read on this computer; nothing is uploaded.</p>
        <input ref={files} type="file" multiple hidden aria-label="Files" onChange={onChange} />
        <input ref={folder} type="file" hidden aria-label="Folder" onChange={onChange} {...{ webkitdirectory: '' }} />
      </div>
      {trouble && <TroubleCard trouble={trouble} />}
    </>
  )
}
