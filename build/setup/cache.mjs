import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** Runtimes and test models live outside the checkout, so that every clone shares one copy. */
export const cacheFolder = process.env.STEWARD_BUILD_CACHE ?? join(homedir(), '.cache', 'steward-build');

/**
 * Set-up talks on standard error, which keeps the output of `steward --json` clean.
 * @param {string} message
 */
export function say(message) {
  console.error(`[setup] ${message}`);
}

/**
 * A folder in the cache. It counts only once `finish` has marked it, so that an interrupted
 * set-up starts over.
 * @param {string} name
 */
export function cacheEntry(name) {
  const folder = join(cacheFolder, name);
  const mark = `${folder}.ready`;
  return {
    folder,
    isReady: existsSync(mark) && existsSync(folder),
    clear() {
      for (const path of [mark, folder]) rmSync(path, { recursive: true, force: true });
      mkdirSync(cacheFolder, { recursive: true });
    },
    finish() {
      writeFileSync(mark, '');
    },
  };
}
