import { join } from 'node:path';
import Conf from 'conf';
import { ensureHome } from '../host/home.ts';
import { systemKeychain } from '../host/secrets.ts';
import { forkModelProcess } from '../models/local/fork.ts';
import type { Ports } from '../steward.ts';

const MODEL_PROCESS = join(import.meta.dirname, '..', 'models', 'local', 'engine', 'model-process.ts');

export const terminalPorts = (home = ensureHome()): Ports => ({
  home,
  appFolder: join(import.meta.dirname, '..', '..'),
  openStore: (options) => new Conf(options),
  keychain: systemKeychain,
  startModelProcess: () => forkModelProcess(MODEL_PROCESS, process.execPath),
});
