import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { structuredPatch } from 'diff';
import type { App } from '../../../connections/apps.ts';
import { withVariables } from '../../../connections/compose/env-file.ts';
import { type Config, Project } from '../../../connections/compose/project.ts';
import type { Exhibit } from '../../../contract/change.ts';
import { formatList } from '../../../contract/format.ts';
import type { Draft, ToolContext } from '../../tool.ts';
import { factsOf } from '../../views.ts';
import { definesService, foreignSources, plainText, savedLike, secretsNeededBy } from './compose-text.ts';
import { type Port, portsIn, requireFreePorts } from './port-clashes.ts';
import { powersOf } from './powers.ts';

/** A change to a Compose project. */
export interface Revision {
  project: Project;
  /** `shown` is the text as the caller wrote it, if one did: with its redaction marks, and nothing else hidden. */
  file?: { path: string; text: string; shown?: string };
  variables?: Record<string, string>;
  /** Asked for on the card, besides those that the file needs and the env file lacks. */
  secrets?: string[];
  /** Services that have a new image, even if their settings stay the same. */
  refreshed?: string[];
  /** Ports that the file does not name, as with an app on the host's network. */
  ports?: Port[];
}

/** All that carrying out a revision, or taking it back, needs. */
export interface Rollout extends Pick<Revision, 'project' | 'variables' | 'refreshed'> {
  file?: { path: string; text: string };
  config: Config;
  /** The services that are created or recreated. */
  services: string[];
  /** The containers that those replace, and those whose service is gone. */
  replaced: App[];
  removed: App[];
}

export const NEW_SECRET = 'the-value-from-the-card';

/** Once this returns, the redactor knows what the project's env file holds. */
export async function withSecretsLearned(opening: Promise<Project>, { redactor }: ToolContext): Promise<Project> {
  const project = await opening;
  await project.site.engine.learnAllSecrets();
  redactor.environment(project.variables);
  return project;
}

export const projectOf = (app: App, context: ToolContext): Promise<Project> =>
  withSecretsLearned(Project.of(app), context);

export const textOf = ({ texts }: Project, file: string): string => plainText(texts.get(file) ?? '');

export function fileThatDefines(project: Project, service: string): string {
  const file = project.files.find((each) => definesService(textOf(project, each), service));
  if (!file)
    throw new Error(
      `The service ${service} is not in ${formatList(project.files)}. If another file is included there, edit that by hand.`,
    );
  return file;
}

export const containersOf = async ({ site, name }: Project, { homelab }: ToolContext): Promise<App[]> =>
  (await homelab.appsOn(site.server)).filter(({ project }) => project === name);

function diffOf(title: string, before: string, after: string, context = 3): Exhibit[] {
  const hunks = structuredPatch('', '', before, after, '', '', { context }).hunks;
  const text = hunks
    .flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines.filter((line) => !line.startsWith('\\'))])
    .join('\n');
  return text ? [{ type: 'diff', title, text }] : [];
}

function exhibitsOf({ project, file, variables = {} }: Revision, { redactor }: ToolContext): Exhibit[] {
  const env = textOf(project, project.envFile);
  return [
    ...(file
      ? diffOf(file.path, redactor.text(textOf(project, file.path)), file.shown ?? redactor.text(file.text))
      : []),
    ...diffOf(project.envFile, redactor.text(env), redactor.text(withVariables(env, variables)), 0),
  ];
}

/** Checking a file needs no approval, so it must not be a way to read other files or to reach the internet. */
function requireNoNewSources({ project, file }: Revision): void {
  if (!file) return;
  const wanted = foreignSources(file.text);
  const added = wanted.filter((source) => !foreignSources(textOf(project, file.path)).includes(source));
  if (added.length)
    throw new Error(
      `The file draws on ${formatList(added)}. Steward adds no include, and no env_file, label_file or extends from outside the app's folder: put that by hand.`,
    );
}

function servicesToRecreate(
  { refreshed = [] }: Revision,
  secrets: string[],
  before: Config | undefined,
  after: Config,
  existing: App[],
): string[] {
  const services = Object.entries(after.services).filter(
    ([name, { profiles }]) => !profiles || existing.some(({ service }) => service === name),
  );
  const changed = services
    .filter(
      ([name, service]) =>
        existing.length === 0 ||
        refreshed.includes(name) ||
        !isDeepStrictEqual(service, before?.services[name]) ||
        secrets.some((secret) => secret in (service.environment ?? {})) ||
        (['networks', 'volumes', 'secrets', 'configs'] as const).some(
          (key) => service[key] && !isDeepStrictEqual(before?.[key], after[key]),
        ),
    )
    .map(([name]) => name);
  // One that lives in another's network loses it when that one is replaced.
  const lodgers = services.filter(([, { network_mode }]) => changed.some((name) => network_mode === `service:${name}`));
  return [...new Set([...changed, ...lodgers.map(([name]) => name)])].sort();
}

/** Checks a revision with Compose itself, and works out what it would touch. */
export async function planRevision(revision: Revision, context: ToolContext): Promise<Omit<Draft<Rollout>, 'title'>> {
  const { project, file, variables, refreshed } = revision;
  const { server } = project.site;
  requireNoNewSources(revision);
  const needed = file ? secretsNeededBy(file.text).filter((name) => !(name in project.variables)) : [];
  const secrets = [...new Set([...(revision.secrets ?? []), ...needed])];

  const [before, after, apps] = await Promise.all([
    // A file that is broken now can still be mended.
    project.texts.has(project.files[0] ?? '') ? project.config().catch(() => undefined) : undefined,
    project.config({
      file,
      variables: { ...variables, ...Object.fromEntries(secrets.map((name) => [name, NEW_SECRET])) },
    }),
    context.homelab.appsOn(server),
  ]);
  if (Object.keys(after.services).length === 0)
    throw new Error('The Compose file has no services. To remove an app, delete it.');
  const existing = apps.filter((app) => app.project === project.name);
  const others = apps.filter((app) => !existing.includes(app));
  const services = servicesToRecreate(revision, secrets, before, after, existing);
  const removed = existing.filter(({ service = '' }) => before?.services[service] && !after.services[service]);

  const namesake = others.find(({ name }) =>
    Object.values(after.services).some(({ container_name }) => container_name === name),
  );
  if (namesake)
    throw new Error(
      `There is a container called ${namesake.name} on ${server.title} already. Delete it first, or choose another name.`,
    );
  const held = existing.length ? portsIn(before) : [];
  await requireFreePorts(
    [...portsIn(after), ...(revision.ports ?? [])].filter(({ port }) => !held.some((own) => own.port === port)),
    server,
    others,
  );

  const powers = services.flatMap((name) => {
    const old = existing.length ? before?.services[name] : undefined;
    const had = old && before ? powersOf(old, before, project.name) : [];
    return powersOf(after.services[name] ?? {}, after, project.name).map((power) => ({
      name,
      power,
      isNew: !had.includes(power),
    }));
  });
  // Whoever rewrites a service inherits the powers that it already has.
  const shown = powers.filter(({ isNew }) => isNew || file?.shown !== undefined);
  const warnings = [
    ...shown.map(({ name, power, isNew }) => `${name} ${power}${isNew ? '' : ', as before'}.`),
    ...removed.map(({ name }) => `${name} is removed. Its volumes are kept.`),
  ];

  const replaced = existing.filter(({ service = '' }) => services.includes(service));
  const saved = file && { path: file.path, text: savedLike(project.texts.get(file.path) ?? '', file.text) };
  const recreates = replaced.length
    ? `${formatList(replaced.map(({ name }) => name))} will be recreated, and unavailable for a moment. Volumes and folders are kept.`
    : '';
  return {
    targets: [{ connection: server.name, kind: 'app', id: project.name }],
    details: factsOf({
      Server: server.name,
      Folder: project.folder,
      Starts: services
        .filter((name) => !replaced.some(({ service }) => service === name))
        .map((name) => `${name} (${after.services[name]?.image ?? 'built there'})`)
        .join('\n'),
      Ports: [...new Set([...portsIn(after), ...(revision.ports ?? [])].map(({ port }) => port))].join(', '),
      Passwords: secrets.length > 0 && `Saved in ${project.envFile}, for its owner alone`,
    }),
    warnings,
    exhibits: exhibitsOf(revision, context),
    secrets,
    risky: warnings.length > 0,
    impact:
      recreates ||
      (services.length
        ? 'Missing images are downloaded first, which Stop cancels.'
        : 'The file is saved. No container has to change.'),
    fingerprint: createHash('sha256')
      .update(JSON.stringify([[...project.texts], existing.map(({ id }) => id)]))
      .digest('hex'),
    data: { project, file: saved, variables, refreshed, config: after, services, replaced, removed },
  };
}
