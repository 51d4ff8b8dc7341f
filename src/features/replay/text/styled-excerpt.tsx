import type { CSSProperties, ReactNode } from 'react'
import type { TextStyle } from '../../../lib/terminal.ts'
import type { Excerpt } from '../../../model/passage.ts'

export function StyledExcerpt({ excerpt: { start, text, runs } }: { excerpt: Excerpt }): ReactNode {
  const pieces: ReactNode[] = []
  let copied = 0
  for (const run of runs) {
    const [from, to] = [Math.max(0, run.start - start), run.end - start]
    pieces.push(
      text.slice(copied, from),
      <span key={run.start} style={cssOf(run)}>
        {text.slice(from, to)}
      </span>,
    )
    copied = to
  }
  return [...pieces, text.slice(copied)]
}

/** Named colours come from the theme, and exact ones are pulled towards the text's, so that all stay readable. */
function cssOf({ color, background, decorations }: TextStyle): CSSProperties {
  const isExact = (name: string): boolean => name.startsWith('rgb')
  const resolve = (name: string): string => (isExact(name) ? name : `var(--ansi-${name.replace('bright-', '')})`)
  return {
    color: color && (isExact(color) ? `color-mix(in srgb, ${color} 60%, var(--text))` : resolve(color)),
    background: background && `color-mix(in srgb, ${resolve(background)} 22%, transparent)`,
    fontWeight: decorations.includes('bold') ? 700 : undefined,
    fontStyle: decorations.includes('italic') ? 'italic' : undefined,
    opacity: decorations.includes('dim') ? 0.75 : undefined,
    textDecoration: decorations.includes('underline') ? 'underline' : undefined,
  }
}
