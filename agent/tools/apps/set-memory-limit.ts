import { z } from 'zod';
import { formatBytes } from '../../contract/format.ts';
import { appInput } from '../inputs.ts';
import { changeTool } from '../tool.ts';
import { planForApp } from './app-plan.ts';
import { conditionOf } from './diagnosis/evidence.ts';
import { afresh, watchItStayUp } from './watch.ts';

/** Docker refuses anything lower. */
const MIN_MEGABYTES = 6;

export const setMemoryLimit = changeTool({
  name: 'set_memory_limit',
  family: 'apps',
  tier: 'change',
  description: "Change an app's memory limit.",
  input: appInput.extend({ megabytes: z.int().min(MIN_MEGABYTES).max(4_000_000) }),
  intents: [
    {
      command: 'set the memory limit of {app} to {size}',
      args: { name: '{app}', megabytes: '{size}' },
      phrasings: [
        ...['set', 'raise', 'increase', 'lower', 'change'].flatMap((verb) =>
          ['{app} memory', '{app} memory limit', 'memory limit of {app}', 'memory limit {app}'].map(
            (what) => `${verb} ${what}`,
          ),
        ),
        ...['memory', 'ram'].flatMap((what) => [
          `give {app} more ${what}`,
          `give {app} {size} ${what}`,
          `give {app} {size} of ${what}`,
        ]),
        'give {app} {size}',
        'limit {app} to {size}',
      ],
    },
  ],
  label: ({ name, megabytes }) => `Set the memory limit of ${name} to ${formatBytes(megabytes * 1024 ** 2)}`,

  async prepare({ megabytes, ...query }, { homelab }) {
    const app = await homelab.findApp(query);
    const container = await app.site.engine.inspect(app.id);
    const { Memory: before = 0, MemorySwap: withSwap = 0 } = container.HostConfig;
    const after = megabytes * 1024 ** 2;
    if (after === before)
      return { summary: `${app.name} already has a limit of ${formatBytes(after)}, so nothing was changed.` };

    const plan = planForApp(app, container);
    const needsRestart = ['down', 'looping'].includes(conditionOf(container));
    const lasts = app.project
      ? 'Change mem_limit in its Compose file too, or the next "compose up" undoes this.'
      : 'The limit lasts until the container is recreated.';
    return {
      ...plan,
      title: `Set the memory limit of ${app.name} to ${formatBytes(after)}`,
      details: [
        ...plan.details,
        { label: 'Memory limit', value: `${before ? formatBytes(before) : 'none'} → ${formatBytes(after)}` },
      ],
      impact: `${app.name} ${needsRestart ? 'is started with the new limit' : 'keeps running, and is killed if it needs more than this'}. ${lasts}`,
      // Docker counts memory and swap together; the share of swap stays what it was.
      data: { app, after, withSwap: withSwap > 0 ? after + withSwap - before : -1, needsRestart },
    };
  },

  async apply({ app, after, withSwap, needsRestart }) {
    const { engine } = app.site;
    if (!needsRestart) return engine.limitMemory(app.id, after, withSwap);
    // Docker fails to update a container that dies meanwhile, as one in a crash loop may at any moment.
    await engine.act(app.id, 'stop');
    await engine.limitMemory(app.id, after, withSwap).finally(() => engine.act(app.id, 'start'));
  },

  async verify({ app: before, after }, context) {
    const app = await afresh(before, context);
    const isSet = (await app.site.engine.inspect(app.id)).HostConfig.Memory === after;
    return isSet ? watchItStayUp(app, context) : { outcome: 'failed', summary: `${app.name} still has its old limit.` };
  },
});
