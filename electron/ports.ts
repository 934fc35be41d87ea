import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import Store from 'electron-store';
import { systemKeychain } from '../agent/host/secrets.ts';
import { forkModelProcess } from '../agent/models/local/fork.ts';
import type { ModelProcess } from '../agent/models/local/protocol.ts';
import type { Ports } from '../agent/steward.ts';

/** On plain Node: Electron's allocator kills a process that asks for over 1 GB at once, as most models do. */
function startModelProcess(): ModelProcess {
  const folder = join(app.getAppPath(), 'dist', 'main');
  return forkModelProcess(join(folder, 'model-process.js'), readFileSync(join(folder, 'node-path'), 'utf8'));
}

export const desktopPorts = (home: string): Ports => ({
  home,
  appFolder: app.getAppPath(),
  // electron-store overwrites conf's `configName` with a `name` of its own.
  openStore: (options) => new Store({ ...options, name: options.configName }),
  keychain: systemKeychain,
  startModelProcess,
});
