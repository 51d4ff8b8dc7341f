import { defineConfig } from 'vite'

// It needs nothing installed but the Zstandard encoder, which loads its WebAssembly from beside itself.
export default defineConfig({
  publicDir: false,
  ssr: { noExternal: true, external: ['@bokuweb/zstd-wasm'] },
  build: {
    ssr: 'src/cli/main.ts',
    target: 'node20',
    outDir: 'dist-cli',
    rolldownOptions: { output: { entryFileNames: 'rollscope.js', chunkFileNames: '[name]-[hash].js' } },
  },
})
