import { z } from 'zod';
import { formatList } from '../../contract/format.ts';
import { onServer } from '../inputs.ts';
import { readTool } from '../tool.ts';
import { runningCount } from './describe.ts';

export const listApps = readTool({
  name: 'list_apps',
  family: 'apps',
  tier: 'read',
  description: 'List all apps with their state.',
  input: z.strictObject(onServer),
  intents: [
    {
      command: 'list apps',
      args: {},
      phrasings: [
        'list my apps',
        'show all containers',
        'what is running',
        'are all my apps running',
        'which containers are stopped',
        'what apps do I have installed',
        'which services are up',
        'how many containers',
        'ps',
        'show me everything that is running',
        'what am I hosting',
        'welche Container laufen',
        'zeig alle Apps',
        'qué contenedores están corriendo',
        'lista mis aplicaciones',
        'quels conteneurs tournent',
        'liste mes applications',
        'elenca i container',
        'welke containers draaien',
      ],
    },
  ],
  label: () => 'List apps',
  async run({ server }, { homelab }) {
    const apps = await homelab.apps(server);
    const running = apps.filter(({ state }) => state === 'running').map(({ name }) => name);
    const rows = apps.map(({ name, status, image, ports }) => [name, status, image, ports.join(', ')]);
    return {
      summary: runningCount(apps) + (running.length ? ` Running: ${formatList(running, { limit: 8 })}.` : ''),
      views: apps.length ? [{ type: 'table', columns: ['App', 'State', 'Image', 'Ports'], rows }] : [],
    };
  },
});
