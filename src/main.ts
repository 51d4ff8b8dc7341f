import './ui/theme.css'
import './ui/controls.css'
import { startEngineWhenFree } from './app/engine-start.ts'
import { keepDataInStepWithLink } from './app/link-sync.ts'

// Reading starts first, and goes on in its workers while React is loaded and run.
keepDataInStepWithLink()
startEngineWhenFree()

import('./app/mount.tsx').catch(() => {
  document.getElementById('root')!.textContent =
    'Rollscope could not be loaded. Check your connection and reload the page.'
})
