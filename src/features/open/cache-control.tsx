import { useQuery } from '@tanstack/react-query'
import { Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { CACHE_BYTES, SlimCache } from '../../data/dataset/slim-cache.ts'
import { formatBytes } from '../../lib/format.ts'

const cache = new SlimCache()

export function CacheControl(): ReactNode {
  const { data: bytes, refetch } = useQuery({
    queryKey: ['cache'],
    queryFn: async () => (await cache.bytes()) ?? null,
    gcTime: 0,
  })
  return (
    <button
      className="option"
      disabled={!bytes}
      title={`Tables that were read before open from the browser's storage, up to ${formatBytes(CACHE_BYTES)}.`}
      onClick={() => void cache.clear().then(() => refetch())}
    >
      <Trash2 />
      <span className="clipped">Clear the cache</span>
      <span className="muted number">
        {bytes === null ? 'storage is off' : bytes !== undefined && formatBytes(bytes)}
      </span>
    </button>
  )
}
