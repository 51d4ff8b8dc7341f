import { notifyManager, QueryClient } from '@tanstack/react-query'

// The default is a timer, which can cost an answer its frame.
notifyManager.setScheduler(queueMicrotask)

/** Keys hold a revision, so nothing goes stale; the sources do their own retrying, and workers answer offline too. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Infinity, gcTime: 15_000, retry: false, networkMode: 'always', structuralSharing: false },
  },
})
