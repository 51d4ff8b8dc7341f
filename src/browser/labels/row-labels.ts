import { createStore } from 'zustand/vanilla'
import { Attacher, type Attachment } from '../../analysis/labels/attach.ts'
import { isLabelColumn, LabelColumns } from '../../analysis/labels/label-columns.ts'
import { labelKey, mergeMarks, type Label, type Marks, type Target } from '../../analysis/labels/label.ts'
import type { Dataset } from '../../dataset/dataset.ts'
import type { Table } from '../../dataset/state.ts'
import { UserError } from '../../lib/user-error.ts'
import { editLabels, loadLabels, useLabelStore, type Edit } from './label-store.ts'

export interface RowLabelState extends Pick<Attachment, 'own' | 'offered'> {
  isReady: boolean
  /** The `labelKey`s on each row and its turns. */
  byRow: Map<number, string[]>
}

export type TurnName = Pick<Target, 'agent' | 'turn'>

/** Keeps the browser's labels on one dataset's rows, as either changes. */
export class RowLabels {
  readonly store = createStore<RowLabelState>(() => ({ isReady: false, byRow: new Map(), own: [], offered: [] }))
  private readonly dataset: Dataset
  private readonly attacher: Attacher
  private readonly columns = new LabelColumns()
  private hasColumns = false
  private attaching = Promise.resolve()
  private isDue = false

  constructor(dataset: Dataset) {
    this.dataset = dataset
    this.attacher = new Attacher(dataset)
    dataset.signal.addEventListener(
      'abort',
      useLabelStore.subscribe(() => this.attachSoon()),
    )
    dataset.store.subscribe(({ files, phase }, before) => {
      if (!this.table || (files === before.files && phase === before.phase)) return
      if (this.store.getState().isReady) this.attachSoon()
      else void loadLabels()
    })
  }

  /** A filter on a label's column must not be passed over for want of labels. */
  async register(names: string[]): Promise<void> {
    if (this.hasColumns || !this.table || !names.some(isLabelColumn)) return
    await loadLabels()
    await this.attaching
    this.hasColumns = true
    await this.dataset.provide(this.columns)
  }

  on(key: number, labels = useLabelStore.getState().labels, byRow = this.store.getState().byRow): Label[] {
    return (byRow.get(key) ?? []).flatMap((name) => labels.get(name) ?? [])
  }

  /** Changes the label on a row, or on one of its turns. */
  async edit(key: number, id: string, turn: TurnName, change: Edit[1]): Promise<void> {
    if (!this.table) throw new UserError('The dataset is still being read.', 'Label it when that is done.')
    const known = this.on(key).filter(isOn(turn))
    const isTaken = (target: Target): boolean => {
      const name = labelKey({ ...target, ...turn })
      return useLabelStore.getState().labels.has(name) && !this.store.getState().byRow.get(key)?.includes(name)
    }
    const targets =
      known.length > 0
        ? known.map(targetOf)
        : [{ ...(await this.attacher.targetOf(this.table, key, id, isTaken)), ...turn }]
    // It shows at once, without waiting for the table.
    const { byRow } = this.store.getState()
    this.store.setState({
      byRow: new Map(byRow).set(key, [...new Set([...(byRow.get(key) ?? []), ...targets.map(labelKey)])]),
    })
    await editLabels(targets.map((target) => [target, change]))
  }

  /** Resolves to how many of them are on this dataset's episodes. */
  async mergeIn(labels: Label[]): Promise<number> {
    await editLabels(labels.map((label): Edit => [targetOf(label), (marks: Marks) => mergeMarks(marks, label)]))
    await this.attaching
    const attached = new Set([...this.store.getState().byRow.values()].flat())
    return labels.filter((label) => attached.has(labelKey(label))).length
  }

  private get table(): Table | undefined {
    const {
      phase,
      tables: [table],
    } = this.dataset.state
    return phase === 'settled' && table?.format !== undefined ? table : undefined
  }

  /** Of several changes in a row, only the last is worth the work. */
  private attachSoon(): void {
    if (this.isDue) return
    this.isDue = true
    this.attaching = this.attaching
      .then(() => {
        this.isDue = false
        return this.attach()
      })
      .catch((error: unknown) => void (this.dataset.signal.aborted || console.error(error)))
  }

  private async attach(): Promise<void> {
    const { table } = this
    if (!table) return
    const { labels } = useLabelStore.getState()
    const { byRow, own, offered } = await this.attacher.attach(table, labels)
    // An edit that was made meanwhile is on show already, and the next round has it.
    if (this.dataset.signal.aborted || (labels !== useLabelStore.getState().labels && this.store.getState().isReady))
      return
    this.store.setState({
      isReady: true,
      own,
      offered,
      byRow: new Map([...byRow].map(([key, some]) => [key, some.map(labelKey)])),
    })
    if (this.columns.set(byRow)) {
      this.hasColumns = true
      await this.dataset.provide(this.columns, true)
    }
    const better = await this.attacher.withBetterEvidence(table, byRow)
    if (better.length > 0)
      void editLabels(better.map((label): Edit => [targetOf(label), () => ({ updated: label.updated })]))
  }
}

export function isOn({ agent, turn }: TurnName): (label: Label) => boolean {
  return (label) => label.turn === turn && label.agent === agent
}

function targetOf({ star: _star, tags: _tags, note: _note, updated: _updated, evidence, ...target }: Label): Target {
  // A label that is merged in takes no evidence away.
  return evidence === undefined ? target : { ...target, evidence }
}
