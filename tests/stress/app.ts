import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { cacheFolder } from '../../build/setup/cache.mjs';

const PATIENCE_MS = 60_000;

/** A kill can cut the last line short. */
function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Steward in a process of its own, driven as its window drives it. `told` is all that it has said. */
export function startApp(home, env = {}) {
  const child = spawn(process.execPath, [join(import.meta.dirname, 'app-process.ts')], {
    env: { ...process.env, NODE_COMPILE_CACHE: join(cacheFolder, 'compiled'), STEWARD_HOME: home, ...env },
  });
  const closed = once(child, 'close');
  const told = [];
  const listeners = new Set();
  let errors = '';
  let sent = 0;
  child.stdin.on('error', () => {});
  child.stderr.on('data', (text) => (errors += text));
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = parsed(line);
    if (!message) return;
    told.push(message);
    for (const listener of [...listeners]) listener(message);
  });

  const app = {
    told,
    /** Returns the function that stops listening. */
    listen: (listener) => listeners.add(listener) && (() => listeners.delete(listener)),
    /** The next message that fits. Rejects if the process ends first. */
    next(fits) {
      const { promise, resolve, reject } = Promise.withResolvers();
      const listener = (message) => (message.type === fits || (fits.call && fits(message))) && resolve(message);
      const timer = setTimeout(() => reject(new Error(`Steward never said: ${fits}`)), PATIENCE_MS);
      listeners.add(listener);
      void closed.then(() => reject(new Error("Steward's process ended.", { cause: errors })));
      const forget = () => listeners.delete(listener) && clearTimeout(timer);
      promise.then(forget, forget);
      return promise;
    },
    async send(name, input = {}) {
      const id = ++sent;
      const replied = app.next((message) => message.type === 'reply' && message.id === id);
      child.stdin.write(`${JSON.stringify({ id, name, input })}\n`);
      const { ok, value, error } = await replied;
      if (!ok) throw new Error(error);
      return value;
    },
    /** Resolves with the event that ends the turn. */
    async ask(text, chatId) {
      const ended = app.next('turn.ended');
      await app.send('chat.send', { text, chatId, mode: 'execute' });
      return ended;
    },
    /** Resolves with the signal that ended it, which is none if it had died by itself. */
    async kill() {
      child.kill('SIGKILL');
      return (await closed)[1];
    },
    /** Resolves with its exit status. */
    async quit() {
      child.stdin.end();
      return (await closed)[0];
    },
  };
  onTestFinished(app.kill);
  return app;
}
