import type Docker from 'dockerode';
import { formatList } from '../contract/format.ts';
import type { Target } from '../contract/result.ts';
import { nearestNames, squash } from '../support/text.ts';
import type { Engine } from './docker/engine.ts';
import type { Server } from './server.ts';

export const COMPOSE = {
  project: 'com.docker.compose.project',
  service: 'com.docker.compose.service',
  dependsOn: 'com.docker.compose.depends_on',
};

/** A server together with its Docker engine. */
export interface Site {
  server: Server;
  engine: Engine;
  sharesFiles: boolean;
}

export interface App {
  id: string;
  name: string;
  image: string;
  /** Docker's word: running, exited, restarting, paused, created or dead. */
  state: string;
  /** Docker's phrase, such as "Up 3 days (healthy)". */
  status: string;
  ports: number[];
  project?: string;
  service?: string;
  site: Site;
}

export function appOf(site: Site, listed: Docker.ContainerInfo): App {
  // A linked container also goes by /other/alias.
  const name = listed.Names.find((candidate) => candidate.lastIndexOf('/') === 0)?.slice(1) ?? listed.Id.slice(0, 12);
  return {
    id: listed.Id,
    name,
    image: listed.Image,
    state: listed.State,
    status: listed.Status,
    ports: [...new Set((listed.Ports ?? []).map(({ PublicPort }) => PublicPort).filter(Boolean))],
    project: listed.Labels?.[COMPOSE.project],
    service: listed.Labels?.[COMPOSE.service],
    site,
  };
}

export const targetOf = ({ site, name }: App): Target => ({ connection: site.server.name, kind: 'app', id: name });

/** `lscr.io/linuxserver/jellyfin:10` is `jellyfin`. */
export const imageName = ({ image }: App): string =>
  image.replace(/@.*/, '').split('/').at(-1)?.replace(/:.*/, '') ?? image;

export interface AppMatch {
  apps: App[];
  /** False when the name was only part of the app's name, or its image's. */
  exact: boolean;
}

/** The apps that go by a name as people say it. A miss lists the nearest names. */
export function matchApps(apps: App[], name: string): AppMatch {
  const typed = name.trim().replace(/^\/|\/$/g, '');
  const wanted = squash(typed);
  const isSame = (candidate?: string): boolean => wanted !== '' && squash(candidate ?? '') === wanted;
  const exactTests: ((app: App) => boolean)[] = [
    (app) => app.name === typed,
    (app) => isSame(app.name),
    (app) => typed.length >= 12 && app.id.startsWith(typed.toLowerCase()),
  ];
  const looseTests: typeof exactTests = [
    (app) => isSame(app.project),
    (app) => isSame(app.service),
    (app) => isSame(imageName(app)) || app.name.split(/[_.-]/).some(isSame),
    (app) => wanted.length >= 4 && squash(app.name).includes(wanted),
  ];
  for (const test of [...exactTests, ...looseTests]) {
    const matching = apps.filter(test);
    if (matching.length) return { apps: matching, exact: exactTests.includes(test) };
  }
  const nearest = nearestNames(
    typed,
    apps.map((app) => app.name),
  );
  const hint = nearest.length ? `The nearest names are ${formatList(nearest)}.` : 'There are no apps here at all.';
  throw new Error(`There is no app called "${typed}". ${hint}`);
}

export function onlyApp({ apps }: AppMatch, name: string): App {
  const [app, ...others] = apps;
  if (app && others.length === 0) return app;
  const names = formatList(
    apps.map((candidate) => candidate.name),
    { limit: 8, or: true },
  );
  throw new Error(`"${name.trim()}" could mean ${names}. Name one of them.`);
}
