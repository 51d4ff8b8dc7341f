import type { ColumnProvider, Values } from '../../dataset/providers.ts'
import type { RowChange } from '../../dataset/loader.ts'
import type { Table } from '../../dataset/state.ts'
import { uniqueNamer } from '../../lib/unique-names.ts'
import type { Column } from '../../table/table.ts'
import { mergeMarks, NO_MARKS, type Label } from './label.ts'

const KINDS = { label_star: 'boolean', label_tags: 'text', label_note: 'text', label_turns: 'integer' } as const

export function isLabelColumn(name: string): boolean {
  return Object.hasOwn(KINDS, name)
}

export class LabelColumns implements ColumnProvider {
  private values: Values = { keys: [], values: Object.keys(KINDS).map(() => []) }

  /** True if that changes a value. */
  set(byRow: Map<number, Label[]>): boolean {
    // An episode is found by what is on its turns as well.
    const marks = [...byRow.values()].map((labels) => labels.reduce(mergeMarks, NO_MARKS))
    const before = JSON.stringify(this.values)
    this.values = {
      keys: [...byRow.keys()],
      values: [
        marks.map(({ star }) => star || null),
        marks.map(({ tags }) => tags.toSorted().join(', ') || null),
        marks.map(({ note }) => note || null),
        [...byRow.values()].map((labels) => labels.filter(({ turn }) => turn !== undefined).length || null),
      ],
    }
    return JSON.stringify(this.values) !== before
  }

  columns({ columns }: Table): Column[] {
    const uniqueName = uniqueNamer(columns.map(({ name }) => name))
    return Object.entries(KINDS).map(([name, kind], index) => ({
      name: uniqueName(name),
      kind,
      added: kind !== 'integer' && this.values.values[index]!.some((value) => value !== null) ? 'prominent' : 'hidden',
    }))
  }

  async fill(_table: Table, change: RowChange): Promise<Values | undefined> {
    return change === 'all' ? this.values : undefined
  }
}
