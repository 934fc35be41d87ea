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

/** Those that load on first use, some with binaries that they find by their own path. The rest start faster as one file. */
const LEFT_OUTSIDE = [
  '@anthropic-ai/sdk',
  '@github/copilot-sdk',
  '@modelcontextprotocol/client',
  '@modelcontextprotocol/node',
  '@modelcontextprotocol/server',
  '@mozilla/readability',
  'dockerode',
  'electron',
  'keytar',
  'linkedom',
  'node-llama-cpp',
  'openai',
  'ssh2',
  'turndown',
  'undici',
];

/** A program and the model's process. */
function bundleAgent(name: string, entry: string): Promise<unknown> {
  const clientId = process.env.STEWARD_GITHUB_CLIENT_ID?.trim();
  return build({
    ...common,
    root,
    define: clientId ? { 'process.env.STEWARD_GITHUB_CLIENT_ID': JSON.stringify(clientId) } : {},
    ssr: { noExternal: true, external: LEFT_OUTSIDE },
    build: {
      ...inDist(name),
      ssr: true,
      rolldownOptions: { input: [entry, 'agent/models/local/engine/model-process.ts'] },
    },
  });
}

export const bundleCommandLine = (): Promise<unknown> => bundleAgent('cli', 'agent/cli/main.ts');

/** Builds the app into dist/. */
export async function bundle(): Promise<void> {
  await Promise.all([
    build({
      ...common,
      root: join(root, 'renderer'),
      base: './',
      plugins: [react()],
      build: { ...inDist('renderer'), chunkSizeWarningLimit: 1000 },
    }),
    bundleAgent('main', 'electron/main.ts'),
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
