import { createContext, use } from 'react'
import type { Filter } from '../../table/filter.ts'
import { navigate, useLink } from '../../state/link-store.ts'

export interface FilterTarget {
  filters: Filter[]
  onChange(filters: Filter[]): void
}

export const FilterTargetContext = createContext<FilterTarget | undefined>(undefined)

/** The list that chips and editors change: the table's, unless they stand for one side of a comparison. */
export function useFilterTarget(): FilterTarget {
  const filters = useLink((link) => link.filters)
  return use(FilterTargetContext) ?? { filters, onChange: (changed) => navigate({ filters: changed }) }
}
