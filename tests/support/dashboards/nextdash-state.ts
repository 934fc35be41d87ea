// What the nextDash stand-in holds, and how its tools look things up and describe them.
import type { Json } from './listen.ts';

export const DAY = 86_400_000;

export interface Bookmark {
  name: string;
  url: string;
  pageId: number;
  category?: string;
  tags: string[];
  note?: string;
  createdAt: number;
  openCount: number;
  lastOpened?: number;
  /** The kind of failure, while the site is down. */
  down?: string;
  certificateDue?: boolean;
  container?: string;
}

export function initialState() {
  const now = Date.now();
  const mark = (name: string, url: string, pageId: number, more: Partial<Bookmark>): Bookmark => {
    const usage = { createdAt: now - 120 * DAY, openCount: 12, lastOpened: now - 2 * DAY };
    return { name, url, pageId, tags: [], ...usage, ...more };
  };
  const page = (id: number, name: string, ...categories: string[]) => ({
    id,
    name,
    categories: categories.map((title) => ({ id: slug(title), name: title })),
  });
  const container = (id: string, name: string, image: string, port: number, logs: string[]) => {
    const usage = { cpu: 0.8, memory: 3.1, restarts: 0 };
    return { id, name, image, port, state: 'running', updateAvailable: false, ...usage, logs };
  };
  return {
    switches: {
      mcpEnabled: true,
      mcpBookmarksWrite: false,
      mcpHealthInbox: false,
      mcpContainersRead: false,
      mcpContainersControl: false,
      mcpSettingsOverview: false,
      mcpNetTools: false,
    },
    writeToken: undefined as string | undefined,
    /** How long container_action holds its answer. */
    actionMs: 0,
    busy: new Set<string>(),
    pages: [
      page(1, 'Home', 'Daily', 'Media'),
      page(2, 'Lab', 'Servers', 'Services'),
      page(3, 'Reading', 'Docs', 'News'),
    ],
    bookmarks: [
      mark('Proxmox VE', 'https://pve.home.arpa:8006', 2, {
        category: 'servers',
        tags: ['homelab'],
      }),
      mark('Proxmox Backup Server', 'https://pbs.home.arpa:8007', 2, {
        category: 'servers',
        tags: ['backup'],
        certificateDue: true,
      }),
      mark('Proxmox forum', 'https://forum.proxmox.example', 3, { category: 'news' }),
      mark('Proxmox wiki', 'https://wiki.proxmox.example', 2, { category: 'servers' }),
      mark('Proxmox wiki', 'https://wiki.proxmox.example', 3, { category: 'docs' }),
      mark('Uptime Kuma', 'http://status.home.arpa:3001', 2, {
        category: 'services',
        tags: ['monitoring'],
        container: 'uptime-kuma',
      }),
      mark('Vaultwarden', 'https://vault.home.arpa', 1, {
        category: 'daily',
        tags: ['security'],
        note: 'Family passwords',
        openCount: 240,
        container: 'vaultwarden',
      }),
      mark('Recipes', 'https://recipes.example', 1, { openCount: 0, lastOpened: undefined }),
      mark('Grafana', 'http://grafana.home.arpa:3000', 2, {
        category: 'services',
        tags: ['monitoring'],
        down: 'timeout',
      }),
      mark('Old blog', 'https://old-blog.example', 3, { category: 'news', down: 'HTTP 404' }),
    ],
    trash: [] as (Bookmark & { deletedAt: number })[],
    inbox: [{ title: 'ZFS tuning notes', url: 'https://zfs.example/tuning', added: time(now) }],
    containers: [
      {
        ...container('3f1a9c27b0de', 'uptime-kuma', 'louislam/uptime-kuma:1', 3001, [
          '[SERVER] INFO: Listening on 3001',
          "[MONITOR] WARN: Monitor #4 'Grafana': Failing: timeout of 48000ms exceeded",
        ]),
        updateAvailable: true,
      },
      container('3f77d4e85a12', 'vaultwarden', 'vaultwarden/server:1.34.3', 8222, [
        '[start][INFO] Rocket has launched from http://0.0.0.0:80',
      ]),
      container('c08b5e6613f4', 'nextdash', 'ghcr.io/jordibrouwer/nextdash:latest', 8080, [
        'Server starting on port 8080',
      ]),
    ],
    netChecks: [] as Json[],
  };
}

export type State = ReturnType<typeof initialState>;
export type Container = State['containers'][number];

export interface Tool {
  name: string;
  description: string;
  inputSchema: Json;
  annotations: Json;
  /** The switch that offers the tool. */
  needs: keyof State['switches'];
  token?: boolean;
  run(args: Json, state: State): Json | Promise<Json>;
}

export const READ = { readOnlyHint: true };
export const WRITE = { readOnlyHint: false, destructiveHint: false };
export const DESTROY = { readOnlyHint: false, destructiveHint: true };

/** Ends a tool with an `error` result. */
export class Refusal extends Error {
  readonly details: Json;
  constructor(message: string, details: Json = {}) {
    super(message);
    this.details = details;
  }
}

export function refuse(message: string, details?: Json): never {
  throw new Refusal(message, details);
}

export const slug = (name: string) =>
  name
    .trim()
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-');
export const time = (ms?: number) => (ms ? `${new Date(ms).toISOString().slice(0, 19)}Z` : '');

export function clamp(value: number | undefined, usual: number, most: number) {
  return value && value > 0 ? Math.min(value, most) : usual;
}

export function sameUrl(a: string, b: string) {
  const canonical = (url: string) => (URL.parse(url)?.href ?? url).replace(/\/?(#.*)?$/, '');
  return canonical(a) === canonical(b);
}

export function findPage(state: State, id: number) {
  return state.pages.find((page) => page.id === id) ?? refuse(`No page with id ${id}.`);
}

export function findBookmark(state: State, { url, page }: Json) {
  const found = state.bookmarks.filter((b) => sameUrl(b.url, url) && (!page || b.pageId === page));
  if (found.length > 1) {
    const pages = found.map(({ pageId }) => ({ id: pageId, name: findPage(state, pageId).name }));
    refuse('That URL is on more than one page; pass page to say which.', { pages });
  }
  return found[0] ?? refuse('No bookmark with that URL.');
}

/** For the tools that take no page: the first copy stands for all. */
export function firstBookmark(state: State, url: string) {
  return state.bookmarks.find((b) => sameUrl(b.url, url)) ?? refuse('No bookmark with that URL.');
}

export function findContainer(state: State, wanted: string) {
  const named = state.containers.find(({ name }) => name === wanted);
  const byId = state.containers.filter(({ id }) => wanted && id.startsWith(wanted));
  if (named || byId.length === 1) return named ?? byId[0];
  const candidates = (byId.length > 1 ? byId : state.containers).map(({ name }) => name);
  const problem = byId.length > 1 ? 'More than one container matches' : 'No container matches';
  return refuse(`${problem} "${wanted}".`, { candidates });
}

export function matches(b: Bookmark, { query = '', tag }: Json) {
  const text = [b.name, b.url, b.note, ...b.tags].join(' ').toLowerCase();
  const words: string[] = query.toLowerCase().split(/\s+/);
  return words.every((word) => text.includes(word)) && (!tag || b.tags.includes(tag.toLowerCase()));
}

export function brief(state: State, b: Bookmark) {
  return {
    name: b.name,
    url: b.url,
    page: findPage(state, b.pageId).name,
    pageId: b.pageId,
    category: b.category,
    tags: b.tags.length > 0 ? b.tags : undefined,
    note: b.note,
  };
}

export function blocks(state: State, b: Bookmark) {
  const twice = state.bookmarks.some((other) => other !== b && sameUrl(other.url, b.url));
  const faults = [
    { flag: 'broken', found: b.down, reason: b.down, cost: 60 },
    { flag: 'duplicate', found: twice, reason: 'duplicate URL', cost: 15 },
    { flag: 'unused', found: b.openCount === 0, reason: 'never opened', cost: 10 },
  ].filter(({ found }) => found);
  const flags = faults.length > 0 ? faults.map(({ flag }) => flag) : ['healthy'];
  const linked = state.containers.find(({ name }) => name === b.container);
  return {
    health: {
      status: b.down ? 'broken' : 'ok',
      condition: flags[0],
      score: faults.reduce((score, { cost }) => score - cost, 100),
      reasons: faults.map(({ reason }) => reason),
      flags,
      last_checked: time(Date.now()),
    },
    monitoring: {
      monitored: true,
      interval_minutes: 15,
      uptime_percent: b.down ? 91.5 : 100,
      avg_response_ms: 84,
    },
    usage: { opens: b.openCount, last_opened: time(b.lastOpened), added: time(b.createdAt) },
    container:
      linked && state.switches.mcpContainersRead ? { name: linked.name, state: linked.state, via: 'manual' } : null,
  };
}

/** Counts, commonest first. */
export function tally(keys: string[]) {
  return [...Map.groupBy(keys, (key) => key)]
    .map(([key, all]) => ({ key, count: all.length }))
    .sort((a, b) => b.count - a.count || a.key.localeCompare(b.key));
}

export function sorted<T>(rows: T[], key: (row: T) => string | number, order?: string) {
  const sign = order === 'desc' ? -1 : 1;
  return rows.toSorted((a, b) => sign * (Number(key(a) > key(b)) - Number(key(a) < key(b))));
}
