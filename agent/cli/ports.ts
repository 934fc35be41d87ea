import { join } from 'node:path';
import Conf from 'conf';
import { ensureHome } from '../host/home.ts';
import { systemKeychain } from '../host/secrets.ts';
import { forkModelProcess } from '../models/local/fork.ts';
import type { Ports } from '../steward.ts';

/** The desktop package holds this file bundled, in dist/cli. A checkout and an npm install hold the source. */
const MODEL_PROCESS = import.meta.filename.endsWith('.ts')
  ? join(import.meta.dirname, '..', 'models', 'local', 'engine', 'model-process.ts')
  : join(import.meta.dirname, 'model-process.js');
const STRIP_TYPES = process.execArgv.filter((option) => option.endsWith('/strip-types.mjs'));

export const terminalPorts = (home = ensureHome()): Ports => ({
  home,
  appFolder: join(import.meta.dirname, '..', '..'),
  openStore: (options) => new Conf(options),
  keychain: systemKeychain,
  startModelProcess: () => forkModelProcess(MODEL_PROCESS, process.execPath, STRIP_TYPES),
});
