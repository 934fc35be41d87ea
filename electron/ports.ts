import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import Store from 'electron-store';
import { systemKeychain } from '../agent/host/secrets.ts';
import { forkModelProcess } from '../agent/models/local/fork.ts';
import type { ModelProcess } from '../agent/models/local/protocol.ts';
import type { Ports } from '../agent/steward.ts';

/** A package keeps what plain Node has to read beside its asar. */
const appFolder = app.isPackaged ? process.resourcesPath : app.getAppPath();

/** On plain Node: Electron's allocator kills a process that asks for over 1 GB at once, as most models do. */
function startModelProcess(): ModelProcess {
  if (app.isPackaged) {
    const node = join(appFolder, 'node', 'bin', process.platform === 'win32' ? 'node.exe' : 'node');
    return forkModelProcess(join(appFolder, 'dist', 'cli', 'model-process.js'), node);
  }
  const folder = join(appFolder, 'dist', 'main');
  return forkModelProcess(join(folder, 'model-process.js'), readFileSync(join(folder, 'node-path'), 'utf8'));
}

export const desktopPorts = (home: string): Ports => ({
  home,
  appFolder,
  // electron-store overwrites conf's `configName` with a `name` of its own.
  openStore: (options) => new Store({ ...options, name: options.configName }),
  keychain: systemKeychain,
  startModelProcess,
});
