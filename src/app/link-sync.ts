import { followLink } from '../data/dataset/current-dataset.ts'
import { useDataset } from '../data/dataset/dataset-store.ts'
import { warmEpisodeWorker } from '../data/episode/open-row.ts'
import { followEpisode, useOpenRow } from '../data/episode/row-store.ts'
import { amend, currentLink, useLinkStore } from '../state/link-store.ts'

/** The link decides what is open. This runs outside React, so that reading begins before the first render. */
export function keepDataInStepWithLink(): void {
  const follow = (): void => {
    followLink(currentLink())
    followEpisode(currentLink())
  }
  useLinkStore.subscribe(follow)
  useDataset.subscribe((dataset, previous) => {
    if (dataset.serial !== previous.serial) followEpisode(currentLink())
    if (dataset.phase === 'settled' && previous.phase !== 'settled') warmEpisodeWorker()
  })
  // Once an episode is found, the address says where, and a copy of it opens without the search.
  useOpenRow.subscribe(({ place }, previous) => {
    if (place && place !== previous.place) amend({ place })
  })
  follow()
}
