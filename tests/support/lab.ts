import { afterAll, beforeAll, beforeEach } from 'vitest';
import { startEngine } from '../../build/lab/engine.ts';
import { Lab } from '../../build/lab/lab.ts';
import { startDockerProxy } from './docker-proxy.ts';

/** A private Docker engine for the tests of one file. Steward reaches it through a proxy that notes each write. */
export function useLab({ isLocal = true } = {}) {
  const context = {
    seed: (apps) => context.lab.seed(apps),
    stateOf: async (name) => (await context.lab.inspect(name)).State,
  };
  beforeAll(async () => {
    context.engine = await startEngine();
    context.lab = new Lab(context.engine.folder);
    context.proxy = await startDockerProxy(context.engine.folder);
    if (isLocal) process.env.DOCKER_HOST = context.proxy.address;
  });
  beforeEach(() => {
    context.proxy.writes.length = 0;
  });
  afterAll(async () => {
    context.proxy?.stop();
    await context.engine?.stop();
  });
  return context;
}
