import { useEffect, useState } from 'react'

/** A first screenful is the dearest, with cold code and glyphs, so it is drawn over a few frames. Later ones are whole. */
export function useGradually<T>(items: T[], perFrame: number): T[] {
  const [limit, setLimit] = useState(perFrame)
  const count = items.length
  useEffect(() => {
    if (count === 0 || limit === Infinity) return undefined
    const timer = setTimeout(() => setLimit(limit + perFrame < count ? limit + perFrame : Infinity), 16)
    return () => clearTimeout(timer)
  }, [count, limit, perFrame])
  return items.slice(0, limit)
}
