import { create } from 'zustand'
import { UserError } from '../../lib/user-error.ts'
import {
  addsTo,
  isSamePath,
  labelKey,
  mergeMarks,
  NO_MARKS,
  rowOfLabel,
  type Candidate,
  type Label,
  type Marks,
  type Target,
} from '../../analysis/labels/label.ts'
import { rowKey, splitKey } from '../../table/table.ts'
import { rowsWithIdsQuery } from '../../db/ids.ts'
import { addColumns, namerFor, onNewDataset } from '../dataset/added-columns.ts'
import { tableNamed, useDataset, type Table } from '../dataset/dataset-store.ts'
import { engine } from '../engine/instance.ts'
import { ScanResults } from '../scan/scan-results.ts'
import { Scan } from '../scan/scan.ts'
import { editLabels, loadLabels, useLabelStore, type Edit } from './label-store.ts'

export interface RowLabels {
  isReady: boolean
  /** The `labelKey`s on each row and its turns. */
  byRow: Map<number, string[]>
  /** This dataset's, whether or not their episodes are among those open. */
  own: Label[]
  /** Made on another dataset for ids that this one has too, as they would be here. */
  offered: Label[]
}

export type TurnName = Pick<Target, 'agent' | 'turn'>

const NONE: RowLabels = { isReady: false, byRow: new Map(), own: [], offered: [] }

export const useRowLabels = create<RowLabels>(() => NONE)

let hashes = new ScanResults({ kind: 'hashes' })
let attaching = Promise.resolve()
let hasColumns = false

onNewDataset(() => {
  hashes = new ScanResults({ kind: 'hashes' })
  hasColumns = false
  useRowLabels.setState(NONE, true)
})

useLabelStore.subscribe(({ labels }) => {
  // Of several changes in a row, only the last is worth the work.
  attaching = attaching
    .then(() => (labels === useLabelStore.getState().labels ? attach() : undefined))
    .catch(console.error)
})

/** Call it when a dataset has settled. */
export const attachLabels = loadLabels

function settledTable(): Table | undefined {
  const dataset = useDataset.getState()
  const table = dataset.phase === 'settled' ? tableNamed(dataset, undefined) : undefined
  return table?.format === undefined ? undefined : table
}

async function candidatesOf(table: Table, ids: string[]): Promise<Map<string, (Candidate & { home: string })[]>> {
  const { files } = useDataset.getState()
  const found: Awaited<ReturnType<typeof candidatesOf>> = new Map()
  for (const [key, id] of ids.length > 0
    ? ((await engine.rows(rowsWithIdsQuery(table.name, ids))) as [number, string][])
    : []) {
    const { file, row } = splitKey(key)
    found.set(id, [...(found.get(id) ?? []), { key, row, path: files[file]!.path, home: files[file]!.home! }])
  }
  return found
}

async function attach(): Promise<void> {
  const table = settledTable()
  if (!table) return
  const { files } = useDataset.getState()
  const { labels } = useLabelStore.getState()
  const homes = new Set(files.map(({ home }) => home))
  const candidates = await candidatesOf(table, [...new Set([...labels.values()].map(({ episode }) => episode))])
  // An id that was made from its file changes with it, and the row may still lie where it did.
  const keyAtPlace = ({ place, dataset }: Label): number | undefined => {
    const shard =
      place &&
      table.shards.find(({ file }) => files[file]!.home === dataset && isSamePath(files[file]!.path, place.path))
    return shard && rowKey(shard.file, place.row)
  }
  const own = [...labels.values()].filter(({ dataset }) => homes.has(dataset))
  const placed = own.flatMap((label) => {
    const rows = (candidates.get(label.episode) ?? []).filter(({ home }) => home === label.dataset)
    const key = rowOfLabel(label, rows)?.key ?? (label.rowHash ? keyAtPlace(label) : undefined)
    return key === undefined ? [] : { label, key }
  })
  const unverified = placed.flatMap(({ label, key }) =>
    label.rowHash && !hashes.byKey.has(key) && isRowOf(table, key) ? key : [],
  )
  if (unverified.length > 0) await hashes.complete(new Scan(), table, new Set(unverified))

  const byRow = new Map<number, Label[]>()
  for (const { label, key } of placed) {
    if (!label.rowHash || label.rowHash === hashes.byKey.get(key)) byRow.set(key, [...(byRow.get(key) ?? []), label])
  }
  const offered = [...labels.values()].flatMap((label) => {
    const row = homes.has(label.dataset) ? undefined : rowOfLabel(label, candidates.get(label.episode) ?? [])
    const copy = row && { ...label, dataset: row.home }
    return copy && addsTo(labels.get(labelKey(copy)) ?? NO_MARKS, copy) ? copy : []
  })
  if (useDataset.getState().serial !== table.serial) return
  useRowLabels.setState({
    isReady: true,
    own,
    offered,
    byRow: new Map([...byRow].map(([key, some]) => [key, some.map(labelKey)])),
  })
  if (byRow.size > 0 || hasColumns) await addLabelColumns(table, byRow)
}

function isRowOf({ shards }: Table, key: number): boolean {
  const { file, row } = splitKey(key)
  const last = shards.find((shard) => shard.file === file)?.batches.at(-1)
  return last !== undefined && row < last.first + last.count
}

function addLabelColumns(table: Table, byRow: Map<number, Label[]>): Promise<void> {
  hasColumns = true
  const nameOf = namerFor(table)
  // An episode is found by what is on its turns as well.
  const all = [...byRow.values()].map((labels) => labels.reduce(mergeMarks, NO_MARKS))
  const turns = [...byRow.values()].map((labels) => labels.filter(({ turn }) => turn !== undefined).length)
  const column = (
    name: string,
    kind: 'boolean' | 'text' | 'integer',
    values: unknown[],
  ): Parameters<typeof addColumns>[3][number] => ({
    name: nameOf(name),
    kind,
    added: kind !== 'integer' && values.some((value) => value !== null) ? 'prominent' : 'hidden',
    values,
  })
  return addColumns(
    table,
    'labels',
    [...byRow.keys()],
    [
      column(
        'label_star',
        'boolean',
        all.map(({ star }) => star || null),
      ),
      column(
        'label_tags',
        'text',
        all.map(({ tags }) => tags.toSorted().join(', ') || null),
      ),
      column(
        'label_note',
        'text',
        all.map(({ note }) => note || null),
      ),
      column(
        'label_turns',
        'integer',
        turns.map((count) => count || null),
      ),
    ],
  )
}

export function labelsOn(
  key: number,
  labels = useLabelStore.getState().labels,
  byRow = useRowLabels.getState().byRow,
): Label[] {
  return (byRow.get(key) ?? []).flatMap((name) => labels.get(name) ?? [])
}

export function isOn({ agent, turn }: TurnName): (label: Label) => boolean {
  return (label) => label.turn === turn && label.agent === agent
}

/** Changes the label on a row, or on one of its turns. */
export async function editRow(key: number, id: string, on: TurnName, change: Edit[1]): Promise<void> {
  const known = labelsOn(key).filter(isOn(on))
  const targets = known.length > 0 ? known.map(targetOf) : [{ ...(await newTarget(key, id)), ...on }]
  // It shows at once, without waiting for the table.
  const { byRow } = useRowLabels.getState()
  useRowLabels.setState({
    byRow: new Map(byRow).set(key, [...new Set([...(byRow.get(key) ?? []), ...targets.map(labelKey)])]),
  })
  await editLabels(targets.map((target) => [target, change]))
}

export function mergeIn(labels: Label[]): Promise<void> {
  return editLabels(labels.map((label): Edit => [targetOf(label), (marks: Marks) => mergeMarks(marks, label)]))
}

function targetOf({ star: _star, tags: _tags, note: _note, updated: _updated, ...target }: Label): Target {
  return target
}

async function newTarget(key: number, id: string): Promise<Target> {
  const table = settledTable()
  if (!table) throw new UserError('The dataset is still being read.', 'Label it when that is done.')
  const rows = (await candidatesOf(table, [id])).get(id)!
  const { home, path, row } = rows.find((one) => one.key === key)!
  const { tag } = table.shards.find(({ file }) => file === splitKey(key).file)!
  const target = {
    dataset: home,
    episode: id,
    place: { path, row },
    isRepeat: rows.filter((one) => one.home === home).length > 1 || undefined,
  }
  if (id !== `${tag}-${row + 1}`) return target
  const { failures } = await hashes.complete(new Scan(), table, [key])
  if (failures[0]) throw new UserError('This row has no id, and has to be read to be labelled.', failures[0].reason)
  return { ...target, rowHash: hashes.byKey.get(key) }
}
