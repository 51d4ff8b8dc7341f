import { fromEvent, type FileWithPath } from 'file-selector'
import { create } from 'zustand'
import { keepLocalSet, reopenDataset } from '../../browser/dataset/current-dataset.ts'
import { useDataset } from '../../browser/dataset/dataset-store.ts'
import { troubleOf, type Trouble } from '../../lib/user-error.ts'
import { gatherLocal, type LocalSet } from '../../io/local-files.ts'
import { navigateAfresh } from '../../state/link-store.ts'
import { localSource } from '../../url/local-source.ts'

interface Opening {
  isDialogOpen: boolean
  trouble?: Trouble
  /** Files that were given for a link, but are not the ones that it names. */
  mismatch?: LocalSet
}

export const useOpening = create<Opening>(() => ({ isDialogOpen: false }))

export function closeOpenDialog(): void {
  useOpening.setState({ isDialogOpen: false }, true)
}

/** Takes a drop or a change of a file input. */
export async function openLocalFiles(event: Event): Promise<void> {
  try {
    const files = await filesOf(event)
    if (files.length === 0 && event.type !== 'drop') return
    const set = await gatherLocal(files)
    const { wanted } = useDataset.getState()
    keepLocalSet(set)
    if (wanted && wanted.fingerprint !== set.fingerprint)
      return useOpening.setState({ mismatch: set, trouble: undefined })
    closeOpenDialog()
    if (wanted) reopenDataset()
    else navigateAfresh({ sources: [localSource(set)] })
  } catch (error) {
    useOpening.setState({ isDialogOpen: true, trouble: troubleOf(error), mismatch: undefined })
  }
}

async function filesOf(event: Event): Promise<{ path: string; file: File }[]> {
  const files = (await fromEvent(event)) as FileWithPath[]
  return files.map((file) => ({ path: (file.path ?? file.name).replace(/^\.?\//, ''), file }))
}
