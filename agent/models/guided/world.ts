import { imageName } from '../../connections/apps.ts';
import type { Homelab } from '../../connections/homelab.ts';
import type { Places } from '../../connections/places/places.ts';
import type { Tool } from '../../tools/tool.ts';
import type { World } from './guided-model.ts';
import { IntentIndex } from './reading/intent-index.ts';

export const worldOf = (tools: Tool[], homelab: Homelab, places: Places): World => ({
  places: () => places.all(),
  index: new IntentIndex(tools),
  async apps() {
    // Without Docker there are no names to find. The tool that is picked all the same says why.
    const byName = Map.groupBy(await homelab.appsAtHand(), ({ name }) => name);
    return [...byName].map(([name, apps]) => ({
      name,
      aliases: apps.flatMap((app) => [app.service ?? [], imageName(app)].flat()),
      project: apps[0]?.project,
      isRunning: apps.every(({ state }) => state === 'running'),
      servers: apps.map(({ site }) => site.server.name),
    }));
  },
  servers: () => homelab.servers().map(({ name }) => name),
});
