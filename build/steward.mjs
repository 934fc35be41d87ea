#!/usr/bin/env node
// The `steward` that npm installs. It runs the source, because a `prepare` script that bundled it would break
// `npm install --global GIT-URL`: npm runs that script without installing the packages it needs.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheFolder } from './setup/cache.mjs';
import { handOver, recentNode } from './setup/node.mjs';

const commandLine = new URL('../agent/cli/', import.meta.url);
handOver(
  recentNode(),
  [
    '--disable-warning=ExperimentalWarning',
    `--import=${new URL('strip-types.mjs', commandLine)}`,
    fileURLToPath(new URL('main.ts', commandLine)),
    ...process.argv.slice(2),
  ],
  { NODE_COMPILE_CACHE: join(cacheFolder, 'compiled'), ...process.env },
);
