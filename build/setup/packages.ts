import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { say } from './cache.mjs';
import { runQuietly } from './processes.ts';

/** Installs a folder's npm packages, unless they already match its lockfile. `before` gets ready for those that compile. */
export async function ensurePackages(folder: string, before?: () => Promise<unknown>): Promise<void> {
  const mark = join(folder, 'node_modules', '.steward-lockfile');
  const lockfile = createHash('sha256')
    .update(readFileSync(join(folder, 'package-lock.json')))
    .digest('hex');
  if (existsSync(mark) && readFileSync(mark, 'utf8') === lockfile) return;

  await before?.();
  say(`Installing the npm packages of ${folder} with Node ${process.version}`);
  await runQuietly('npm', ['ci'], { cwd: folder, shell: process.platform === 'win32' });
  writeFileSync(mark, lockfile);
}
