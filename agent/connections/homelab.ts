import { formatList } from '../contract/format.ts';
import type { Redactor } from '../policy/redactor.ts';
import { squash } from '../support/text.ts';
import { type App, type AppMatch, appOf, matchApps, onlyApp } from './apps.ts';
import { Engine } from './docker/engine.ts';
import type { Server } from './server.ts';

export interface AppQuery {
  name: string;
  server?: string;
}

/** All that Steward looks after, found by the names that people use. */
export class Homelab {
  readonly #servers: Server[];
  readonly #redactor: Redactor;
  readonly #seenContainers = new Set<string>();

  constructor(servers: Server[], redactor: Redactor) {
    this.#servers = servers;
    this.#redactor = redactor;
    redactor.spare(servers.map(({ name }) => name));
  }

  /** The named server, or all of them. */
  servers(name?: string): Server[] {
    if (!name?.trim()) return this.#servers;
    const wanted = squash(name).replace(/^(localhost|thiscomputer)$/, 'local');
    const found = this.#servers.filter((server) => squash(server.name) === wanted);
    if (found.length) return found;
    const known = formatList(this.#servers.map((server) => `"${server.name}"`));
    throw new Error(
      `There is no server called "${name.trim()}". Steward knows ${known}. Leave the server out to look on all.`,
    );
  }

  async appsOn(server: Server): Promise<App[]> {
    const { client, sharesFiles } = await server.docker();
    const site = { server, sharesFiles, engine: new Engine(client, this.#redactor, this.#seenContainers) };
    return (await site.engine.list()).map((listed) => appOf(site, listed)).sort((a, b) => a.name.localeCompare(b.name));
  }

  async apps(server?: string): Promise<App[]> {
    return (await Promise.all(this.servers(server).map((each) => this.appsOn(each)))).flat();
  }

  async findApps({ name, server }: AppQuery): Promise<AppMatch> {
    return matchApps(await this.apps(server), name);
  }

  async findApp(query: AppQuery): Promise<App & { exact: boolean }> {
    const match = await this.findApps(query);
    return { ...onlyApp(match, query.name), exact: match.exact };
  }
}
