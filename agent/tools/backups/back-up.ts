import { z } from 'zod';
import type { App } from '../../connections/apps.ts';
import { partOf } from '../../connections/server.ts';
import { formatBytes, formatList, formatPercent, plural } from '../../contract/format.ts';
import { isSameName } from '../../contract/names.ts';
import type { ToolResult } from '../../contract/result.ts';
import type { Repository } from '../../contract/settings.ts';
import { isWithin, TRASH } from '../../policy/bounds.ts';
import { isLinkLost } from '../../support/errors.ts';
import { cutOff, watchThemComeUp } from '../apps/watch.ts';
import { existing, pathInput } from '../files/spots.ts';
import { nameInput, onServer } from '../inputs.ts';
import { changeTool, type Draft, type ToolContext } from '../tool.ts';
import { factsOf } from '../views.ts';
import { requireStoppable, runningOf, setRunning } from './pause.ts';
import { noRepositoryOn, tagOf } from './shelf.ts';
import { type Subject, subjectNamed } from './subjects.ts';

interface Saving {
  subject: Subject;
  repository: Repository;
  paused: App[];
}

/** The named one, or else the server's first. */
function repositoryFor(
  { terrain: { server }, name }: Subject,
  wanted: string | undefined,
  { repositories }: ToolContext,
): Repository {
  const repository = wanted === undefined ? repositories.on(server)[0] : repositories.find(wanted);
  if (!repository) throw new Error(noRepositoryOn(server));
  if (!isSameName(repository.server, server.name))
    throw new Error(
      `${repository.name} is set up for ${repository.server}, and ${name} is on ${server.title}. Add it for that server too.`,
    );
  return repository;
}

const WAYS = [
  'back up @',
  'backup @',
  'back @ up',
  'sichere @',
  ...['make', 'take', 'create', 'run', 'do', 'start'].flatMap((verb) => [
    `${verb} backup @`,
    `${verb} @ backup`,
    `${verb} snapshot @`,
  ]),
];

export const backUp = changeTool({
  name: 'back_up',
  family: 'backups',
  tier: 'change',
  description: 'Back up an app or a Place. stop: stop the app meanwhile.',
  input: z.strictObject({
    name: pathInput,
    stop: z.boolean().optional(),
    repository: nameInput.optional(),
    ...onServer,
  }),
  intents: ['{app}', '{path}'].map((slot) => ({
    command: `back up ${slot}`,
    cues: ['back + up', 'backup|snapshot|sichere'],
    args: { name: slot, stop: '{pause}' },
    ignoring: ['a', 'of', 'new', 'fresh', 'folder', 'data', '{pause}'],
    takes: 'project' as const,
    findsServer: slot === '{path}',
    phrasings: WAYS.map((way) => way.replace('@', slot)),
  })),
  label: ({ name }) => `Back up ${name}`,

  async prepare({ stop, repository: wanted, ...query }, context): Promise<Draft<Saving> | ToolResult> {
    const subject = await subjectNamed(query, context);
    const { name, paths, leftOut, terrain, apps, spot, loose } = subject;
    if (spot) await existing(spot);
    else if (paths.length === 0)
      return { summary: `${name} has no volume, folder or Compose file of its own, so there is nothing to back up.` };
    const repository = repositoryFor(subject, wanted, context);
    await context.repositories.open(repository);
    if (!spot) await terrain.server.shell.requireRoot();
    const running = runningOf(apps);
    const paused = stop ? running : [];
    await requireStoppable(paused);
    const closed = terrain.closed.filter(
      ({ root, identity }) => identity && paths.some((path) => isWithin(root, path)),
    );
    return {
      title: `Back up ${name}`,
      targets: [partOf(terrain.server, paused.length ? 'app' : 'backup', name)],
      details: factsOf({
        Server: terrain.server.name,
        To: `${repository.name} (${repository.address})`,
        Saves: paths.join('\n'),
        'Left out': [...leftOut, ...closed.map((place) => `${place.name}, which is closed`)].join('\n'),
      }),
      impact: paused.length
        ? `${formatList(paused.map((app) => app.name))} is stopped meanwhile, and started again afterwards.`
        : `Nothing is changed or stopped.${running.length ? ' A database that is written to meanwhile may not restore cleanly: to be sure, have the app stopped for its backup.' : ''}`,
      loose,
      fingerprint: paused.map(({ id }) => id).join(' '),
      data: { subject, repository, paused },
    };
  },

  async apply({ subject, repository, paused }, context) {
    const { name, paths, terrain } = subject;
    const restic = await context.repositories.open(repository);
    // Before anything is stopped, since the repository may be out of reach.
    await restic.snapshots(context.stop);
    const leftOut = [
      TRASH,
      ...terrain.closed.map(({ root }) => root),
      ...(repository.address.startsWith('/') ? [repository.address] : []),
    ];
    const onProgress = (fraction: number): void => context.progress(`Backing up ${name}: ${formatPercent(fraction)}`);
    const saved = await setRunning(paused, false, context)
      .then(() => restic.backUp(paths, { tags: [tagOf(subject)], leftOut }, { signal: context.stop, onProgress }))
      .finally(() => setRunning(paused, true, context))
      .catch((error) => (isLinkLost(error) ? undefined : Promise.reject(error)));
    if (!saved)
      return cutOff(
        'backup',
        paused.map((app) => app.name),
        'The list of snapshots will say whether it was saved.',
      );

    const id = saved.snapshot_id.slice(0, 8);
    if (!(await restic.snapshots(context.signal)).some((snapshot) => snapshot.id.startsWith(id)))
      return { outcome: 'failed', summary: `restic reported snapshot ${id}, but ${repository.name} does not list it.` };
    const summary = `Snapshot ${id} in ${repository.name} holds ${name}: ${plural(saved.total_files_processed, 'file')}, ${formatBytes(saved.total_bytes_processed)}.`;
    const afterwards = paused.length
      ? await watchThemComeUp(paused, context)
      : ({ outcome: 'verified', summary: '' } as const);
    if (!saved.isWhole)
      return {
        outcome: 'still_failing',
        summary: `${summary} Some files could not be read, and are missing from it. ${afterwards.summary}`.trim(),
      };
    return { ...afterwards, summary: `${summary} ${afterwards.summary}`.trim() };
  },
});
