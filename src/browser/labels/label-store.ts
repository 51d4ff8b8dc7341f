import { openDB, type DBSchema, type IDBPDatabase } from 'idb'
import { create } from 'zustand'
import { messageOf } from '../../lib/user-error.ts'
import { isBlank, labelKey, NO_MARKS, type Label, type Marks, type Target } from '../../analysis/labels/label.ts'

interface Schema extends DBSchema {
  labels: { key: string; value: Label }
}

/** Applied to the label as it is stored at that moment, so that another tab's edit isn't overwritten. */
export type Edit = [target: Target, change: (marks: Marks) => Partial<Marks & Pick<Label, 'updated'>>]

interface LabelState {
  /** Of every dataset, by `labelKey`, with the edits that are not saved yet. */
  labels: Map<string, Label>
  /** Why the last save failed. */
  failure?: string
}

const NAME = 'rollscope.labels'
const VERSION = 1

export const useLabelStore = create<LabelState>(() => ({ labels: new Map() }))

const otherTabs = new BroadcastChannel(NAME)
const unsaved: Edit[] = []
let stored = new Map<string, Label>()
let database: Promise<IDBPDatabase<Schema>> | undefined
let queue = Promise.resolve()

otherTabs.addEventListener('message', () => void loadLabels())
addEventListener('beforeunload', (event) => unsaved.length > 0 && event.preventDefault())

async function open(): Promise<IDBPDatabase<Schema>> {
  return (database ??= openDB<Schema>(NAME, VERSION, {
    upgrade: (created) => void created.createObjectStore('labels'),
    blocking: () => void database?.then((opened) => opened.close()).then(() => (database = undefined)),
  }))
}

function edited(before: Label | undefined, [target, change]: Edit): Label | undefined {
  const label = { ...NO_MARKS, ...before, ...target, updated: new Date().toISOString() }
  const after = { ...label, ...change(label) }
  return isBlank(after) ? undefined : after
}

function publish(failure: string | undefined): void {
  const labels = new Map(stored)
  for (const edit of unsaved) {
    const [key, label] = [labelKey(edit[0]), edited(labels.get(labelKey(edit[0])), edit)]
    if (label) labels.set(key, label)
    else labels.delete(key)
  }
  useLabelStore.setState({ labels, failure })
}

/** Saves what is waiting, and reads everything back. Where storage is refused there is nothing to read, and only a save fails. */
export function loadLabels(): Promise<void> {
  const exchange = async (): Promise<void> => {
    const edits = [...unsaved]
    try {
      const transaction = (await open()).transaction('labels', 'readwrite', { durability: 'strict' })
      const apply = async (): Promise<Label[]> => {
        for (const edit of edits) {
          const key = labelKey(edit[0])
          const label = edited(await transaction.store.get(key), edit)
          await (label ? transaction.store.put(label, key) : transaction.store.delete(key))
        }
        return transaction.store.getAll()
      }
      const [all] = await Promise.all([apply(), transaction.done])
      stored = new Map(all.map((label) => [labelKey(label), label]))
      unsaved.splice(0, edits.length)
      if (edits.length > 0) otherTabs.postMessage(null)
      publish(undefined)
    } catch (error) {
      database = undefined
      publish(edits.length > 0 ? messageOf(error) : undefined)
    }
  }
  return (queue = queue.then(exchange))
}

export function editLabels(edits: Edit[]): Promise<void> {
  for (const edit of edits) unsaved.push(edit)
  publish(useLabelStore.getState().failure)
  return loadLabels()
}
