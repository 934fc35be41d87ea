import { isDeepStrictEqual } from 'node:util';
import type { SettingsFile } from '../host/settings-file.ts';
import type { ChatGrants } from './grants.ts';

export interface Holders {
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
