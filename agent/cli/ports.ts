import { fork } from 'node:child_process';
import { join } from 'node:path';
import Conf from 'conf';
import { ensureHome } from '../host/home.ts';
import { systemKeychain } from '../host/secrets.ts';
import type { FromModel, ModelProcess } from '../models/local/protocol.ts';
import type { Ports } from '../steward.ts';

function startModelProcess(): ModelProcess {
  const child = fork(join(import.meta.dirname, 'model-process.ts'), {
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    execArgv: [],
  });
  // A message to a process that has just died fails here as well as ending it below.
  child.on('error', () => {});
  return {
    send: (message) => void child.send(message),
    onMessage: (listener) => void child.on('message', (message) => listener(message as FromModel)),
    onExit: (listener) => void child.once('exit', listener),
    kill: () => void child.kill('SIGKILL'),
  };
}

export const terminalPorts = (home = ensureHome()): Ports => ({
  home,
  openStore: (options) => new Conf(options),
  keychain: systemKeychain,
  startModelProcess,
});
