import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { cacheEntry, say } from './cache.mjs';

export function hasMicromamba() {
  return spawnSync('micromamba', ['--version']).status === 0;
}

/**
 * @param {string[]} args
 * @returns {string} what micromamba printed
 */
export function micromamba(...args) {
  return execFileSync('micromamba', [...args, '--override-channels', '-c', 'conda-forge'], {
    encoding: 'utf8',
    maxBuffer: Infinity,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
}

/**
 * The path of a program from conda-forge, installed on first use.
 * @param {string} program
 * @param {string} spec such as `nodejs=24`
 */
export function condaProgram(program, spec) {
  const entry = cacheEntry(spec.replace(/[^\w.]+/g, '-').replace(/-$/, ''));
  if (!entry.isReady) {
    say(`Installing ${spec} from conda-forge into ${entry.folder}`);
    entry.clear();
    micromamba('create', '-y', '-q', '-p', entry.folder, spec);
    entry.finish();
  }
  if (process.platform !== 'win32') return join(entry.folder, 'bin', program);
  return join(entry.folder, ...(program === 'node' ? [] : ['Library', 'bin']), `${program}.exe`);
}
