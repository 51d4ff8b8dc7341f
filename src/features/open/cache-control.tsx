import { useQuery } from '@tanstack/react-query'
import { Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { Cache, CACHE_BYTES } from '../../browser/cache.ts'
import { formatBytes } from '../../lib/format.ts'

const cache = new Cache()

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
      title={`Tables and scans are kept in the browser's storage, up to ${formatBytes(CACHE_BYTES)}. Labels are not part of it.`}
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
