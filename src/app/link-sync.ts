import { currentDataset, followLink } from '../browser/dataset/current-dataset.ts'
import { useDataset, type DatasetState } from '../browser/dataset/dataset-store.ts'
import { warmEpisodeWorker } from '../browser/episode/open-row.ts'
import { mainRow, useOpenRow, useVersusRow, versusRow } from '../browser/episode/row-store.ts'
import { idOfRow, rehearseQueries } from '../browser/queries/table-rows.ts'
import { linkToRow } from '../browser/dataset/row-link.ts'
import { amend, currentLink, useLinkStore } from '../state/link-store.ts'
import { rememberSource } from '../state/recent-sources.ts'
import { tokenFor } from '../state/tokens.ts'
import { parseLocalSource } from '../url/local-source.ts'
import { attachLabels } from '../browser/labels/row-labels.ts'
import { restoreMeasures } from '../browser/scan/measures.ts'

/** The link decides what is open. This runs outside React, so that reading begins before the first render. */
export function keepDataInStepWithLink(): void {
  const follow = (): void => {
    followLink(currentLink(), tokenFor)
    followRows()
  }
  useLinkStore.subscribe(follow)
  useDataset.subscribe((dataset, previous) => {
    if (dataset.serial !== previous.serial) followRows()
    if (dataset.phase === 'settled' && previous.phase !== 'settled') void onSettled(dataset)
  })
  // Once an episode is found, the address says where, and a copy of it opens without the search.
  useOpenRow.subscribe(({ place }, previous) => {
    if (place && place !== previous.place) amend({ place })
  })
  useVersusRow.subscribe(({ place }, previous) => {
    if (place && place !== previous.place) amend({ versusPlace: place })
  })
  follow()
}

function followRows(): void {
  const { episode, place, versus, versusPlace } = currentLink()
  mainRow.follow(episode, place)
  const isPaired = episode !== undefined && versus !== undefined
  versusRow.follow(isPaired ? versus : undefined, isPaired ? versusPlace : undefined)
}

async function onSettled({ title, tables: [table], failure }: DatasetState): Promise<void> {
  if (!table || failure) return
  warmEpisodeWorker()
  rehearseQueries(table)
  void attachLabels()
  if (table.format !== undefined) void restoreMeasures(table)
  const { sources, hub, episode, place } = currentLink()
  if (sources.length > 0 && !parseLocalSource(sources[0])) rememberSource({ title, sources, hub })
  const key = currentDataset()?.firstRowKey()
  if (key !== undefined && episode === undefined && !place)
    amend(linkToRow(table.format !== undefined, key, await idOfRow(table, key)))
}
