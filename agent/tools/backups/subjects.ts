// What is backed up, restored or moved: an app's own data, or a folder in a Place.
import { posix } from 'node:path';
import { type App, appOrProject, COMPOSE, withItsProject } from '../../connections/apps.ts';
import { composeFilesOf } from '../../connections/compose/project.ts';
import { inspect } from '../../connections/places/disk.ts';
import type { Spot, Terrain } from '../../connections/places/terrain.ts';
import type { Server } from '../../connections/server.ts';
import { isWithin } from '../../policy/bounds.ts';
import { squash } from '../../support/text.ts';
import { spotAt } from '../files/spots.ts';
import type { ToolContext } from '../tool.ts';

export interface Subject {
  kind: 'app' | 'place';
  name: string;
  terrain: Terrain;
  /** None lies within another. */
  paths: string[];
  /** Those of the paths that are not just its Compose files. */
  data: string[];
  /** What an app mounts that is not its own, such as a media library. */
  leftOut: string[];
  /** Its own folders that it mounts by way of a link, so that `paths` has them under other names. */
  behindLinks?: string[];
  apps: App[];
  spot?: Spot;
  /** The name that was asked for matched only loosely. */
  loose?: boolean;
}

const SYSTEM_FOLDER = /^\/($|(dev|proc|sys|run|var\/run|lib\/modules)($|\/)|etc($|\/(localtime|timezone)$))/;

export const outermost = (paths: string[]): string[] =>
  [...new Set(paths)].filter((path, _, all) => !all.some((other) => other !== path && isWithin(path, other))).sort();

/** Whether it leads to the app's name, as /mnt/user/appdata/plex does. */
const isNamedAfter = (path: string, apps: App[]): boolean =>
  path
    .split('/')
    .some(
      (part) =>
        squash(part) !== '' &&
        apps.some(({ name, project = '' }) => [name, project].map(squash).includes(squash(part))),
    );

/** Its volumes, its Compose files, and the folders that are plainly its own. */
export async function subjectOfApps(apps: [App, ...App[]], terrain: Terrain): Promise<Subject> {
  const [{ name, project, labels, site }] = apps;

  const folder = labels[COMPOSE.folder] ?? '';
  const { files = [], envFiles = [] } = composeFilesOf(apps[0]) ?? {};
  const hasOwnFolder =
    files.length > 0 && isNamedAfter(posix.basename(folder), apps) && !/^\/(root|home\/[^/]+)$/.test(folder);

  const own: string[] = [];
  const leftOut: string[] = [];
  const mounts = (await Promise.all(apps.map(({ id }) => site.engine.inspect(id)))).flatMap(({ Mounts }) => Mounts);
  for (const { Type, Name, Source, Destination } of mounts) {
    if (Type === 'volume' && Name) (await site.engine.isOnOwnDisk(Name)) ? own.push(Source) : leftOut.push(Name);
    else if (Type === 'bind' && !SYSTEM_FOLDER.test(Source))
      (Destination === '/config' || isNamedAfter(Source, apps) || (hasOwnFolder && isWithin(Source, folder))
        ? own
        : leftOut
      ).push(Source);
  }
  const described = [...(hasOwnFolder ? [folder] : []), ...files, ...envFiles];
  const real = (await terrain.follow([...own, ...described])).map(({ path }) => path);
  const present = await inspect(site.server, real);
  const data = outermost(real.slice(0, own.length));
  if (!site.sharesFiles && !data.every((path) => present.has(path)))
    throw new Error(
      `Docker keeps the data of ${name} where ${site.server.title} cannot see it, as Docker Desktop does.`,
    );
  const paths = outermost([...data, ...present.keys()]);
  const binds = mounts.flatMap(({ Type, Source }) => (Type === 'bind' && own.includes(Source) ? [Source] : []));
  return {
    kind: 'app',
    name: project ?? name,
    terrain,
    paths,
    behindLinks: binds.filter((source) => !paths.some((path) => isWithin(source, path))),
    data,
    leftOut: [...new Set(leftOut)].sort(),
    apps,
  };
}

export async function appSubject(
  query: { name: string; server?: string },
  { homelab, places }: ToolContext,
): Promise<Subject> {
  const match = await homelab.findApps(query);
  const [app] = appOrProject(match, query.name);
  const apps = withItsProject(app, await homelab.appsOn(app.site.server));
  return {
    ...(await subjectOfApps(apps, await places.terrainOf(app.site.server))),
    loose: !match.exact && app.project !== query.name,
  };
}

/** Of a Place and an app with the same name, `name/` is the Place. */
export async function subjectNamed(query: { name: string; server?: string }, context: ToolContext): Promise<Subject> {
  const { places, homelab } = context;
  const { name, server } = query;
  if (!places.isPath(name)) return appSubject(query, context);
  if (!name.includes('/') && (await homelab.findApps(query).catch(() => undefined))?.exact)
    return appSubject(query, context);
  const spot = await spotAt({ path: name, server }, context);
  return {
    kind: 'place',
    name: spot.shown,
    terrain: spot.terrain,
    paths: [spot.path],
    data: [spot.path],
    leftOut: [],
    apps: [],
    spot,
  };
}

/** Each Compose project, and each container outside one. */
export async function appGroupsOn(server: Server, { homelab }: ToolContext): Promise<[App, ...App[]][]> {
  return [...Map.groupBy(await homelab.appsOn(server), ({ project, id }) => project ?? id).values()] as [
    App,
    ...App[],
  ][];
}
