import { isDeepStrictEqual } from 'node:util';
import type { ServiceSettings } from '../../contract/settings.ts';
import { isSameName } from '../../contract/settings.ts';
import type { SettingsFile } from '../../host/settings-file.ts';
import type { ChatGrants } from '../../policy/grants.ts';
import { prefixOf, toolNameOf } from './naming.ts';

interface Holders {
  settings: SettingsFile;
  grants: ChatGrants;
}

/** Drops every grant for some tools: in Settings, in chats and in jobs. */
export function forgetGrants({ settings, grants: chatGrants }: Holders, isGone: (tool: string) => boolean): void {
  chatGrants.forgetTools(isGone);
  const { grants, jobs } = settings.read();
  const kept = {
    grants: grants.filter(({ tool }) => !isGone(tool)),
    jobs: jobs.map((job) => ({ ...job, grants: job.grants.filter(({ tool }) => !isGone(tool)) })),
  };
  if (!isDeepStrictEqual(kept, { grants, jobs })) settings.update(kept);
}

/** What the user allowed a tool was for the tool as it was. Without `remoteNames`, the whole connection is gone. */
export function forgetTrust(holders: Holders, service: string, remoteNames?: string[]): void {
  if (remoteNames?.length === 0) return;
  const names = remoteNames?.map((name) => toolNameOf({ name: service }, name));
  const isGone = (tool: string): boolean =>
    names ? names.some((name) => isSameName(name, tool)) : tool.startsWith(`${prefixOf({ name: service })}__`);
  forgetGrants(holders, isGone);

  const { services } = holders.settings.read();
  /** The tier `read` is a grant too: it never asks. */
  const withoutReads = (each: ServiceSettings): ServiceSettings => ({
    ...each,
    tools: Object.fromEntries(
      Object.entries(each.tools).filter(([name, tier]) => tier !== 'read' || !remoteNames?.includes(name)),
    ),
  });
  const kept = services.map((each) => (each.name === service ? withoutReads(each) : each));
  if (!isDeepStrictEqual(kept, services)) holders.settings.update({ services: kept });
}
