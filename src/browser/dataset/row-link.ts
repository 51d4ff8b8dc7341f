import { splitKey } from '../../table/table.ts'
import { NO_TURN, type Link } from '../../url/link.ts'
import { useDataset } from './current-dataset.ts'

export function linkToRow(hasEpisodes: boolean, key: number, id: string): Partial<Link> {
  const { file, row } = splitKey(key)
  const place = { path: useDataset.getState().files[file]?.path ?? '', row }
  return { ...NO_TURN, episode: hasEpisodes ? id : undefined, place }
}
