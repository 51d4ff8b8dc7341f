import type { ReactNode } from 'react'
import { reopenDataset, useDataset } from '../../browser/dataset/current-dataset.ts'
import { plural } from '../../lib/format.ts'
import { distinctTroubles } from '../../lib/user-error.ts'
import { navigate, useLink } from '../../state/link-store.ts'
import { TroubleCard } from '../../ui/messages.tsx'
import { DEFAULT_HUB } from '../../url/link.ts'
import { localSource, parseLocalSource, type LocalName } from '../../url/local-source.ts'
import { AddressForm, RecentSources } from './address-form.tsx'
import { LocalPicker } from './local-picker.tsx'
import { openSources } from './open-sources.ts'
import { TokenForm } from './token-form.tsx'
import { closeOpenDialog, useOpening } from './open-local.ts'

const MOST_TROUBLES_SHOWN = 3

/** Shown in place of the views when there is nothing to view, with the reason. */
export function OpenScreen(): ReactNode {
  const { wanted, failure, troubles, files } = useDataset()
  const sources = useLink((link) => link.sources)
  const hub = useLink((link) => link.hub) ?? DEFAULT_HUB
  const all = distinctTroubles([failure, ...troubles, ...files.map((file) => file.trouble)])
  const needsToken = all.some((trouble) => trouble.offer === 'token')
  return (
    <div className="open-screen">
      <section>
        {wanted ? (
          <AskForFiles wanted={wanted} />
        ) : (
          <>
            <h2>{all.length > 0 ? 'This dataset could not be opened' : 'Reading was cancelled'}</h2>
            {all.slice(0, MOST_TROUBLES_SHOWN).map((trouble) => (
              <TroubleCard key={trouble.message} trouble={trouble} />
            ))}
            {all.length > MOST_TROUBLES_SHOWN && (
              <p>{plural(all.length - MOST_TROUBLES_SHOWN, 'more file')} failed too.</p>
            )}
            {needsToken && <TokenForm origin={hub} onChange={reopenDataset} />}
            <div className="group">
              <button onClick={reopenDataset}>Retry</button>
              {sources.length > 0 && <button onClick={() => openSources([])}>Open this site's own dataset</button>}
            </div>
            <AddressForm initial={parseLocalSource(sources[0]) ? '' : sources.join('\n')} offersToken={!needsToken} />
            <LocalPicker />
            <RecentSources />
          </>
        )}
      </section>
    </div>
  )
}

function AskForFiles({ wanted }: { wanted: LocalName }): ReactNode {
  const mismatch = useOpening((opening) => opening.mismatch)
  return (
    <>
      <h2>This link is to local files</h2>
      <p>
        Choose <strong>{wanted.title}</strong> on this computer, and it opens where the link points. A link can't carry
        the files, and a browser forgets them on reload.
      </p>
      <LocalPicker />
      {mismatch && (
        <TroubleCard
          trouble={{
            message: `${mismatch.title} is not what the link was made from: the content differs, or a file is missing or extra.`,
            remedy: `Choose exactly ${wanted.title}, or look for the same place in these files.`,
          }}
        >
          <button
            onClick={() => {
              closeOpenDialog()
              navigate({ sources: [localSource(mismatch)] })
            }}
          >
            Open these anyway
          </button>
        </TroubleCard>
      )}
    </>
  )
}
