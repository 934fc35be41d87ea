import { afterAll, beforeAll } from 'vitest';
import { sshConnectionSchema } from '../../agent/contract/settings.ts';
import { Rack } from '../../build/lab/rack.ts';
import { PASSWORD } from '../../build/lab/server.ts';
import { useLab } from './lab.ts';
import { startSteward } from './steward.ts';

/** A disposable server called nas, over real SSH, with an engine of its own. With `isLocal`, this computer uses it too. */
export function useServer({ isLocal = false, readable = [] } = {}) {
  const context = useLab({ isLocal });
  beforeAll(async () => {
    context.rack = await Rack.start();
    context.server = await context.rack.addServer(context.proxy.address, readable);
  });
  afterAll(() => context.rack?.stop());

  /** Steward, connected to it. */
  context.start = async ({ user, port, sudo = false, ...options } = {}) => {
    const { server } = context;
    const started = startSteward({ wires: server.wires(), ...options });
    const connection = sshConnectionSchema.parse({ ...server.connection('nas', user, port), sudo });
    await started.steward.servers.save({
      connection,
      sudoPassword: sudo ? PASSWORD : undefined,
      accepted: [server.fingerprint],
    });
    return started;
  };
  return context;
}
