import type { App } from '../../connections/apps.ts';
import { formatList } from '../../contract/format.ts';
import type { ApplyContext } from '../tool.ts';

export const runningOf = (apps: App[]): App[] =>
  apps.filter(({ state }) => ['running', 'restarting', 'paused'].includes(state));

/** Docker lists the oldest last, and Compose creates first what others depend on. */
export async function setRunning(apps: App[], isOn: boolean, { homelab, progress }: ApplyContext): Promise<void> {
  const [first] = apps;
  if (!first) return;
  progress(`${isOn ? 'Starting' : 'Stopping'} ${formatList(apps.map(({ name }) => name))}`);
  // Afresh, since a long copy may have outlasted the connection.
  const { engine } = await homelab.siteOf(first.site.server);
  const newestFirst = (await engine.list()).filter(({ Id }) => apps.some(({ id }) => id === Id));
  for (const { Id } of isOn ? newestFirst.toReversed() : newestFirst) await engine.act(Id, isOn ? 'start' : 'stop');
}

/** Docker deletes such a container once it stops. */
export async function requireStoppable(apps: App[]): Promise<void> {
  for (const { id, name, site } of apps)
    if ((await site.engine.inspect(id)).HostConfig.AutoRemove)
      throw new Error(`Docker would delete ${name} once it stops, so Steward will not stop it.`);
}
