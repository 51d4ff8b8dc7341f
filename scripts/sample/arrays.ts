export function at<T>(items: readonly T[], index: number): T {
  const item = items.at(index)
  if (item === undefined) throw new RangeError(`No item at index ${index} of ${items.length}`)
  return item
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index)
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0)
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length
}

/** The earliest item with the highest key. */
export function maxBy<T>(items: readonly T[], key: (item: T) => number): T | undefined {
  return items.toSorted((a, b) => key(b) - key(a))[0]
}
