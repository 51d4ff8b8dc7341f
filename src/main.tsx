import { QueryClientProvider } from '@tanstack/react-query'
import { createRoot } from 'react-dom/client'
import './ui/theme.css'
import './ui/controls.css'
import { App } from './app/app.tsx'
import { keepDataInStepWithLink } from './app/link-sync.ts'
import { queryClient } from './data/queries/query-client.ts'

keepDataInStepWithLink()

createRoot(document.getElementById('root')!).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
)
