import { imageName } from '../../connections/apps.ts';
import type { Homelab } from '../../connections/homelab.ts';
import type { Tool } from '../../tools/tool.ts';
import type { World } from './guided-model.ts';
import { IntentIndex } from './reading/intent-index.ts';

export const worldOf = (tools: Tool[], homelab: Homelab): World => ({
  index: new IntentIndex(tools),
  async apps() {
    // Without Docker there are no names to find. The tool that is picked all the same says why.
    const apps = await homelab.apps().catch(() => []);
    return apps.map((app) => ({
      name: app.name,
      aliases: [app.service ?? [], imageName(app)].flat(),
      project: app.project,
      isRunning: app.state === 'running',
    }));
  },
});
