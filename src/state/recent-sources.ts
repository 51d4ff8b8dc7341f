import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
import { browserStore } from './storage.ts'

export interface RecentSource {
  title: string
  sources: string[]
  hub?: string
}

const MOST_REMEMBERED = 8

export const useRecentSources = create<{ recent: RecentSource[] }>()(
  persist((): { recent: RecentSource[] } => ({ recent: [] }), {
    name: 'rollscope.recent',
    version: 1,
    storage: createJSONStorage(() => browserStore),
  }),
)

function without({ sources, hub }: RecentSource): RecentSource[] {
  // Another tab may have added to the list.
  void useRecentSources.persist.rehydrate()
  return useRecentSources
    .getState()
    .recent.filter((other) => other.hub !== hub || other.sources.join('\n') !== sources.join('\n'))
}

export function rememberSource(source: RecentSource): void {
  useRecentSources.setState({ recent: [source, ...without(source)].slice(0, MOST_REMEMBERED) })
}

export function forgetSource(source: RecentSource): void {
  useRecentSources.setState({ recent: without(source) })
}
