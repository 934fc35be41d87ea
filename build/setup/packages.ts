import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { say } from './cache.mjs';
import { root, runQuietly } from './processes.ts';

/** Installs the npm packages, unless node_modules already matches the lockfile. `before` gets ready for those that compile. */
export async function ensurePackages(before: () => Promise<unknown>): Promise<void> {
  const mark = join(root, 'node_modules', '.steward-lockfile');
  const lockfile = createHash('sha256')
    .update(readFileSync(join(root, 'package-lock.json')))
    .digest('hex');
  if (existsSync(mark) && readFileSync(mark, 'utf8') === lockfile) return;

  await before();
  say(`Installing the npm packages with Node ${process.version}`);
  await runQuietly('npm', ['ci'], { shell: process.platform === 'win32' });
  writeFileSync(mark, lockfile);
}
