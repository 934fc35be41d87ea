import { z } from 'zod';
import type { App } from '../../connections/apps.ts';
import { formatList } from '../../contract/format.ts';
import { onServer } from '../inputs.ts';
import { readTool } from '../tool.ts';
import { table } from '../views.ts';
import { appsInQuestion } from './apps-in-question.ts';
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
  async run({ server }, context) {
    const { apps, failures } = await appsInQuestion({ server }, context);
    const running = apps.filter(({ state }) => state === 'running').map(({ name }) => name);
    const byServer = Map.groupBy(apps, ({ site }) => site.server.title);
    const rowOf = ({ name, project = '', status, image, ports }: App): string[] => [
      name,
      project,
      status,
      image,
      ports.join(', '),
    ];
    return {
      summary: [
        runningCount(apps),
        ...failures.map(({ summary }) => summary),
        ...(running.length ? [`Running: ${formatList(running, { limit: 8 })}.`] : []),
      ].join(' '),
      findings: failures,
      views: [...byServer].flatMap(([title, own]) =>
        table(`On ${title}`, ['App', 'Project', 'State', 'Image', 'Ports'], own.map(rowOf)),
      ),
    };
  },
});
