import { z } from 'zod';
import { formatBytes } from '../../contract/format.ts';
import { appInput } from '../inputs.ts';
import { changeTool } from '../tool.ts';
import { planForApp } from './app-plan.ts';
import { conditionOf } from './diagnosis/evidence.ts';
import { watchItStayUp } from './watch.ts';

/** Docker refuses anything lower. */
const MIN_MEGABYTES = 6;

export const setMemoryLimit = changeTool({
  name: 'set_memory_limit',
  family: 'apps',
  tier: 'change',
  description: "Change an app's memory limit.",
  input: appInput.extend({ megabytes: z.int().min(MIN_MEGABYTES).max(4_000_000) }),
  intents: [],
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
    await app.site.engine.limitMemory(app.id, after, withSwap);
    if (needsRestart) await app.site.engine.act(app.id, 'restart');
  },

  verify: ({ app }, context) => watchItStayUp(app, context),
});
