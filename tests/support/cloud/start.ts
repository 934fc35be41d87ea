import { onTestFinished } from 'vitest';
import { startSteward } from '../steward.ts';
import { startStandIn } from './stand-in.ts';

/** Saves a stand-in of that kind as a provider, and returns it with the choice of its model. */
export async function addStandIn(steward, kind) {
  const server = await startStandIn(kind);
  onTestFinished(server.stop);
  const { provider } = await steward.providers.save({ kind, name: kind, baseUrl: server.url, key: server.key });
  return Object.assign(server, { choice: { provider: provider.id, id: server.model } });
}

/** Steward, on a stand-in that will play these replies. */
export async function startOn(kind, replies = [], settings = {}) {
  const started = startSteward({ settings });
  const server = await addStandIn(started.steward, kind);
  server.replies.push(...replies);
  started.use(server.choice);
  return { ...started, server };
}
