import { join } from 'node:path';
import { app, utilityProcess } from 'electron';
import Store from 'electron-store';
import { systemKeychain } from '../agent/host/secrets.ts';
import type { ModelProcess } from '../agent/models/local/protocol.ts';
import type { Ports } from '../agent/steward.ts';

function startModelProcess(): ModelProcess {
  const child = utilityProcess.fork(join(app.getAppPath(), 'dist', 'main', 'model-process.js'), [], {
    serviceName: 'Steward model',
    stdio: 'ignore',
  });
  return {
    send: (message) => child.postMessage(message),
    onMessage: (listener) => void child.on('message', listener),
    onExit: (listener) => void child.once('exit', listener),
    kill: () => void child.kill(),
  };
}

export const desktopPorts = (home: string): Ports => ({
  home,
  // electron-store overwrites conf's `configName` with a `name` of its own.
  openStore: (options) => new Store({ ...options, name: options.configName }),
  keychain: systemKeychain,
  startModelProcess,
});
