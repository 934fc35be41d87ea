import { posix } from 'node:path';
import { z } from 'zod';
import { partOf, type Server, wholeOf } from '../../connections/server.ts';
import { formatBytes, formatList, plural } from '../../contract/format.ts';
import { type Finding, isProblem, type ToolResult } from '../../contract/result.ts';
import { closedOver, OutOfBounds } from '../../policy/bounds.ts';
import { dateOf } from '../../support/days.ts';
import { errorCode } from '../../support/errors.ts';
import { reportOnEachServer } from '../each-server.ts';
import { offsetInput, pageOf } from '../files/browse.ts';
import { atPath, pathInput } from '../files/spots.ts';
import { nameInput, onServer } from '../inputs.ts';
import { readTool, type ToolContext } from '../tool.ts';
import { table } from '../views.ts';
import {
  ageOf,
  type Backup,
  backupFor,
  holds,
  isBackupOf,
  noRepositoryOn,
  type Shelf,
  shelfOf,
  shortId,
} from './shelf.ts';
import { appGroupsOn, type Subject, subjectNamed, subjectOfApps } from './subjects.ts';

const DAY_MS = 24 * 3600_000;
const BACKUP = 'backup|backups|backed up|sicherung|gesichert|sauvegarde|respaldo';
const subjectInput = z.strictObject({ name: pathInput.optional(), ...onServer });

/** The same intent for an app, for a Place, and for everything. */
const forEachSubject = (what: string, cues: string[], phrasings: string[], general: string[]) => [
  ...['{app}', '{path}'].map((slot) => ({
    command: `${what} of ${slot}`,
    cues,
    args: { name: slot },
    takes: 'project' as const,
    phrasings: phrasings.map((phrasing) => phrasing.replace('@', slot)),
  })),
  { command: what, cues, args: {}, phrasings: general },
];

function findingFor(subject: Subject, { backups, problems }: Shelf, { settings, repositories }: ToolContext): Finding {
  const {
    name,
    terrain: { server },
  } = subject;
  const target = partOf(server, 'backup', name);
  const hasRepository = repositories.on(server).length > 0;
  const args =
    subject.kind === 'app' ? { name, server: server.name } : { name: name.includes('/') ? name : `${name}/` };
  const fix = hasRepository ? { tool: 'back_up', args, label: `Back up ${name}` } : undefined;
  const latest = backups.find((backup) => backup.isFromHere && isBackupOf(backup, subject));
  if (!latest) {
    if (problems.length)
      return {
        cause: 'backup_unknown',
        severity: 'warning',
        target,
        summary: `Steward cannot tell whether ${name} has a backup.`,
        evidence: problems,
      };
    return {
      cause: 'no_backup',
      severity: 'warning',
      target,
      summary: `${name} has no backup${hasRepository ? '' : ' that Steward knows of'}.`,
      evidence: [],
      advice: hasRepository ? undefined : noRepositoryOn(server),
      fix,
    };
  }
  const lacking = subject.data.filter((path) => !holds(latest, path));
  const evidence = [
    `Snapshot ${shortId(latest)} in ${latest.repository.name}, from ${dateOf(latest.time)}`,
    ...(subject.leftOut.length ? [`Not a part of it: ${formatList(subject.leftOut, { limit: 4 })}`] : []),
    ...problems,
  ];
  if (lacking.length)
    return {
      cause: 'backup_partial',
      severity: 'warning',
      target,
      summary: `The last backup of ${name}, made ${ageOf(latest)}, lacks ${formatList(lacking, { limit: 2 })}.`,
      evidence,
      fix,
    };
  return Date.now() - latest.time <= settings.recentBackupDays * DAY_MS
    ? {
        cause: 'backup_recent',
        severity: 'ok',
        target,
        summary: `The backup of ${name} is recent: it was made ${ageOf(latest)}.`,
        evidence,
      }
    : {
        cause: 'backup_old',
        severity: 'warning',
        target,
        summary: `The backup of ${name} is not recent: the last was made ${ageOf(latest)}.`,
        evidence,
        fix,
      };
}

/** Those that keep anything, and not in a closed Place. */
export async function subjectsOn(server: Server, context: ToolContext): Promise<Subject[]> {
  const terrain = await context.places.terrainOf(server);
  const groups = await appGroupsOn(terrain.server, context).catch((error) =>
    errorCode(error) === 'no_docker' ? [] : Promise.reject(error),
  );
  const subjects = groups.map((apps) =>
    subjectOfApps(apps, terrain).catch((error) => (error instanceof OutOfBounds ? [] : Promise.reject(error))),
  );
  // One that is closed, or whose folder is away, has nothing to say here.
  const folders = context.places
    .on(server)
    .map(({ name }) => subjectNamed({ name: `${name}/` }, context).catch(() => []));
  return (await Promise.all([...subjects, ...folders])).flat().filter(({ paths }) => paths.length);
}

async function surveyOf(server: Server, context: ToolContext): Promise<ToolResult> {
  const [subjects, shelf] = await Promise.all([subjectsOn(server, context), shelfOf(server, context)]);
  const findings = subjects.map((subject) => findingFor(subject, shelf, context));
  const names = (...causes: string[]): string =>
    formatList(
      findings.flatMap(({ cause, target }) => (causes.includes(cause) ? [target.id] : [])),
      { limit: 12 },
    );
  const parts = Object.entries({
    'A recent backup': names('backup_recent'),
    'An old or partial one': names('backup_old', 'backup_partial'),
    'No backup': names('no_backup'),
  });
  const told = parts.flatMap(([what, whose]) => (whose ? [`${what}: ${whose}.`] : []));
  const unreadable = shelf.problems.map(
    (summary): Finding => ({
      cause: 'repository_unreadable',
      severity: 'warning',
      target: wholeOf(server),
      summary,
      evidence: [],
    }),
  );
  return {
    summary: subjects.length
      ? [
          `These are the apps and Places on ${server.title}.`,
          ...told,
          ...(context.repositories.on(server).length ? [] : [noRepositoryOn(server)]),
        ].join(' ')
      : `No app or Place on ${server.title} has data to back up.`,
    findings: [...unreadable, ...findings.filter((finding) => isProblem(finding) && finding.fix)],
    views: table(
      `Backups on ${server.title}`,
      ['App or Place', 'Last backup'],
      findings.map(({ target, cause, evidence }) => [target.id, cause === 'no_backup' ? 'none' : (evidence[0] ?? '')]),
    ),
  };
}

export const checkBackups = readTool({
  name: 'check_backups',
  family: 'backups',
  tier: 'read',
  description: "Whether an app's or a Place's backup is recent. With no name, every app's.",
  input: subjectInput,
  intents: forEachSubject(
    'the backup state',
    [BACKUP],
    [
      'is the @ backup recent',
      'when was @ last backed up',
      'does @ have a backup',
      'how old is the backup of @',
      'is the @ backup up to date',
      'is @ backed up',
    ],
    [
      'are my backups recent',
      'which apps have no backup',
      'is everything backed up',
      'when was the last backup',
      'backup status',
      'are the backups up to date',
      'what is not backed up',
    ],
  ),
  label: ({ name }) => (name ? `Check the backup of ${name}` : 'Check the backups'),

  async run({ name, server }, context) {
    if (name === undefined) return reportOnEachServer(context, server, (each) => surveyOf(each, context));
    const subject = await subjectNamed({ name, server }, context);
    if (subject.paths.length === 0)
      return {
        summary: `${subject.name} has no volume, folder or Compose file of its own, so there is nothing to back up.`,
      };
    const finding = findingFor(subject, await shelfOf(subject.terrain.server, context), context);
    return { summary: finding.summary, findings: [finding] };
  },
});

export const listSnapshots = readTool({
  name: 'list_snapshots',
  family: 'backups',
  tier: 'read',
  description: 'List the snapshots, of an app or Place or of all.',
  input: subjectInput.extend({ offset: offsetInput }),
  intents: forEachSubject(
    'the snapshots',
    ['snapshots|restore points', 'backups + list|show|how many|which backups|what backups'],
    [
      'list the snapshots of @',
      'show the backups of @',
      'which backups of @ are there',
      'how many backups does @ have',
      'restore points of @',
    ],
    [
      'list the snapshots',
      'list my backups',
      'show the backups',
      'what backups do I have',
      'how many backups are there',
    ],
  ),
  label: ({ name }) => `List the snapshots${name ? ` of ${name}` : ''}`,

  async run({ name, server, offset }, context) {
    const subject = name === undefined ? undefined : await subjectNamed({ name, server }, context);
    return reportOnEachServer(context, subject?.terrain.server.name ?? server, async (each) => {
      if (context.repositories.on(each).length === 0) return { summary: noRepositoryOn(each) };
      const [{ backups, problems }, { grounds }] = await Promise.all([
        shelfOf(each, context),
        context.places.terrainOf(each),
      ]);
      const openPaths = ({ paths }: Backup): string[] => paths.filter((path) => !closedOver(path, grounds));
      const shown = backups.filter((backup) => openPaths(backup).length && (!subject || isBackupOf(backup, subject)));
      const [page, more] = pageOf(shown, offset, 50);
      const what = (backup: Backup): string =>
        backup.tags.find((tag) => tag.startsWith('app:'))?.slice(4) ?? formatList(openPaths(backup), { limit: 3 });
      return {
        summary: [
          `${subject?.name ?? each.name} has ${plural(shown.length, 'snapshot')}${shown[0] ? `, the newest from ${ageOf(shown[0])}` : ''}.${more}`,
          ...problems,
        ].join(' '),
        views: table(
          `Snapshots of ${each.title}`,
          ['Snapshot', 'Made', 'Of', 'Host', 'Repository'],
          page.map((backup) => [
            shortId(backup),
            dateOf(backup.time),
            what(backup),
            backup.hostname,
            backup.repository.name,
          ]),
        ),
      };
    });
  },
});

export const whenInput = { when: z.string().trim().max(100).optional(), repository: nameInput.optional() };

export const listBackupFiles = readTool({
  name: 'list_backup_files',
  family: 'backups',
  tier: 'read',
  description: "List a Place's folder as a backup has it. when: a day or a snapshot id.",
  input: atPath.extend({ ...whenInput, offset: offsetInput }),
  intents: [],
  label: ({ path }) => `List ${path} in a backup`,

  async run({ path, server, offset, ...choice }, context) {
    const subject = await subjectNamed(
      { name: path.includes('/') ? path : `${context.places.find(path).name}/`, server },
      context,
    );
    const { spot, terrain, name } = subject;
    if (!spot) throw new Error(`${path} is no path in a Place.`);
    const backup = await backupFor(subject, choice, context);
    const listed = await backup.restic.list(backup, spot.path, context.signal);
    const files = listed.filter(
      (file) =>
        (file.path === spot.path ? file.type !== 'dir' : posix.dirname(file.path) === spot.path) &&
        !closedOver(file.path, terrain.grounds),
    );
    const [page, more] = pageOf(files, offset);
    return {
      summary: `The backup of ${dateOf(backup.time)} has ${plural(files.length, 'item')} in ${name}.${more}`,
      views: table(
        name,
        ['Name', 'Size', 'Modified'],
        page.map((file) => [
          posix.basename(file.path),
          file.type === 'file' ? formatBytes(file.size ?? 0) : file.type,
          dateOf(Date.parse(file.mtime)),
        ]),
      ),
    };
  },
});
