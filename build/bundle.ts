import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import react from '@vitejs/plugin-react';
import { build } from 'vite';
import { root } from './setup/processes.ts';

const common = { configFile: false, logLevel: 'error', publicDir: false } as const;
const inDist = (name: string): { outDir: string; emptyOutDir: true } => ({
  outDir: join(root, 'dist', name),
  emptyOutDir: true,
});

/** Builds the app into dist/. Packages stay outside the main bundle: node-llama-cpp finds its binaries by its own path. */
export async function bundle(): Promise<void> {
  const clientId = process.env.STEWARD_GITHUB_CLIENT_ID?.trim();
  await Promise.all([
    build({
      ...common,
      root: join(root, 'renderer'),
      base: './',
      plugins: [react()],
      build: { ...inDist('renderer'), chunkSizeWarningLimit: 1000 },
    }),
    build({
      ...common,
      root,
      define: clientId ? { 'process.env.STEWARD_GITHUB_CLIENT_ID': JSON.stringify(clientId) } : {},
      ssr: { external: true },
      build: {
        ...inDist('main'),
        ssr: true,
        rolldownOptions: { input: ['electron/main.ts', 'agent/models/local/engine/model-process.ts'] },
      },
    }),
    // A sandboxed preload has to be CommonJS.
    build({
      ...common,
      root,
      ssr: { external: true },
      build: {
        ...inDist('preload'),
        ssr: 'electron/preload.ts',
        rolldownOptions: { output: { format: 'cjs', entryFileNames: 'preload.cjs' } },
      },
    }),
  ]);
  await writeFile(join(root, 'dist', 'main', 'node-path'), process.execPath);
}
