/** A column of text, as a number for each row. A missing value has the code -1. */
export interface Labels {
  codes: Int32Array
  levels: string[]
}

/** Some columns of the selected rows. A missing number is NaN. */
export interface Frame {
  keys: Float64Array
  numbers: Map<string, Float64Array>
  labels: Map<string, Labels>
}

export interface RowGroup {
  /** One for each column that the rows were grouped by. */
  values: (string | null)[]
  rows: number[]
}

let collator: Intl.Collator | undefined

/** run2 before run10, and missing values last. */
export function compareLabels(a: string | null, b: string | null): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null)
  return Number(a) - Number(b) || (collator ??= new Intl.Collator('en', { numeric: true })).compare(a, b)
}

export function labelAt({ labels }: Frame, column: string | undefined, row: number): string | null {
  const own = labels.get(column ?? '')
  return own?.levels[own.codes[row]!] ?? null
}

/** In the order of their values. */
export function groupRows(frame: Frame, rows: number[], columns: string[]): RowGroup[] {
  const coded = columns.map((column) => frame.labels.get(column)!.codes)
  const groups = new Map<string | number, number[]>()
  for (const row of rows) {
    const key = coded.length === 1 ? coded[0]![row]! : coded.map((codes) => codes[row]).join()
    ;(groups.get(key) ?? groups.set(key, []).get(key)!).push(row)
  }
  return [...groups.values()]
    .map((own) => ({ values: columns.map((column) => labelAt(frame, column, own[0]!)), rows: own }))
    .toSorted((a, b) => a.values.reduce((order, value, at) => order || compareLabels(value, b.values[at]!), 0))
}
