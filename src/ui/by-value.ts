import { useMemo } from 'react'

/** Plain data that keeps its identity for as long as its content is the same. */
export function useByValue<T>(value: T): T {
  const content = JSON.stringify(value)
  return useMemo(() => JSON.parse(content) as T, [content])
}
