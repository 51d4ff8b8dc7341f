import type { ReactNode } from 'react'
import { useDataset } from '../../browser/dataset/current-dataset.ts'
import { formatBytes } from '../../lib/format.ts'
import { navigate, useLink } from '../../state/link-store.ts'

export function SubsetSwitches(): ReactNode {
  const subsets = useDataset((dataset) => dataset.subsets)
  const off = useLink((link) => link.off)
  if (subsets.length < 2) return null
  const on = subsets.filter(({ name }) => !off.includes(name))
  return (
    <>
      <h3>Configs and splits</h3>
      <div className="options">
        {subsets.map(({ name, label, size }) => {
          const isOn = !off.includes(name)
          return (
            <label key={name} className="option" title={label}>
              <input
                type="checkbox"
                aria-label={label}
                checked={isOn}
                disabled={isOn && on.length === 1}
                onChange={() => navigate({ off: isOn ? [...off, name] : off.filter((other) => other !== name) })}
              />
              <span className="clipped">{label}</span>
              <span className="muted number">{size > 0 && formatBytes(size)}</span>
            </label>
          )
        })}
      </div>
    </>
  )
}
