import { useLayoutEffect } from 'react'
import { usePreferences } from '../state/preferences.ts'
import { useMediaQuery } from '../ui/media-query.ts'

/** Sets `data-theme` on the root, which the style sheets and the editor both follow. */
export function useApplyTheme(): void {
  const theme = usePreferences((preferences) => preferences.theme)
  const systemTheme = useMediaQuery('(prefers-color-scheme: dark)') ? 'dark' : 'light'
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme === 'system' ? systemTheme : theme
  }, [theme, systemTheme])
}
