// What the HSI stand-in holds, and the pieces its tools are made of.
import { posix } from 'node:path';
import type { Json } from './listen.ts';
import { object, string } from './schema.ts';

export const FAMILIES = ['files', 'apps', 'storage', 'users', 'system'] as const;
export type Scope = `${(typeof FAMILIES)[number]}:${'read' | 'write'}`;
export type State = ReturnType<typeof initialState>;
/** `size` stands in for the length of content too big to keep. */
export type Entry = { type: 'dir' | 'file'; content: string; size?: number; uid: number; mtime: string; ctime: string };
export type App = { name: string; status: string; image: string; rawYaml: string; revision: number; logs: string[] };
export type Approval = {
  id: string;
  tool: string;
  title: string;
  reason?: string;
  destructive: boolean;
  status: 'pending' | 'approved' | 'done' | 'failed' | 'rejected' | 'expired';
  createdAt: number;
  decidedAt: string | null;
  error: string | null;
  result: unknown;
};
export type Tool = {
  name: string;
  title: string;
  description: string;
  inputSchema: Json;
  /** Any one of these is enough. */
  scopes: Scope[];
  right?: keyof State['rights'];
  run(args: Json, state: State): unknown;
};

type Code = 'BAD_REQUEST' | 'FORBIDDEN' | 'NOT_FOUND' | 'CONFLICT' | 'PRECONDITION_FAILED';

export class Refusal extends Error {
  code: Code;
  workerCode?: string;
  constructor(code: Code, message: string, workerCode?: string) {
    super(message);
    this.code = code;
    this.workerCode = workerCode;
  }
}

/** What a tool returns when its work has to wait for the owner. */
export class Queued {
  title: string;
  destructive: boolean;
  carryOut: () => unknown;
  constructor(title: string, destructive: boolean, carryOut: () => unknown) {
    this.title = title;
    this.destructive = destructive;
    this.carryOut = carryOut;
  }
}

export const REASON = { 'reason?': string({ maxLength: 500 }) };
export const ABSOLUTE = string({ pattern: '^/' });
export const now = () => new Date().toISOString();
export const newId = (state: State, kind: string) => `${kind}-${++state.lastId}`;
export const tidy = (path: string) => posix.resolve('/', path);
export const within = (path: string, folder: string) => folder === '/' || `${path}/`.startsWith(`${folder}/`);

export function toolsOf(scopes: Scope | Scope[], right?: Tool['right']) {
  return (name: string, description: string, fields: Record<string, Json>, run: Tool['run']): Tool => {
    const title = name.replaceAll('_', ' ').replace(/^./, (letter) => letter.toUpperCase());
    return { name, title, description, inputSchema: object(fields), scopes: [scopes].flat(), right, run };
  };
}

export function find<T>(items: T[], key: keyof T, value: unknown, what: string): T {
  const item = items.find((candidate) => candidate[key] === value);
  if (!item) throw new Refusal('NOT_FOUND', `${what} not found: ${value}`);
  return item;
}

export function entry(content?: string, time = now()): Entry {
  return { type: content === undefined ? 'dir' : 'file', content: content ?? '', uid: 1000, mtime: time, ctime: time };
}

const GIB = 1024 ** 3;
const SEEDED = '2025-01-15T09:00:00.000Z';

export function newApp(name: string, image: string, status: string, variables: string[] = []): App {
  const environment = variables.length > 0 ? ['    environment:', ...variables.map((line) => `      - ${line}`)] : [];
  const rawYaml = ['services:', `  ${name}:`, `    image: ${image}`, ...environment, ''].join('\n');
  return { name, status, image, rawYaml, revision: 1, logs: [`${name} is starting`, `${name} is ready`] };
}

function seedFiles(): Record<string, Entry> {
  const seeded = (content?: string) => entry(content, SEEDED);
  return {
    '/': seeded(),
    '/srv': seeded(),
    '/srv/media': seeded(),
    '/srv/media/Films': seeded(),
    '/srv/media/Films/holiday.mkv': { ...seeded('\0'), size: 12 * GIB },
    '/srv/media/cover.jpg': { ...seeded('\0'), size: 48_000 },
    '/srv/downloads': seeded(),
    '/srv/downloads/old.iso': { ...seeded('\0'), size: 4 * GIB },
    '/srv/downloads/notes.txt': seeded('Replace the second disk before winter.\n'),
    '/srv/private': seeded(),
    '/srv/private/diary.txt': seeded('Not for assistants.\n'),
  };
}

export function initialState() {
  const place = (name: string) => {
    const slug = name.toLowerCase();
    return { id: `place-${slug}`, name, path: `/srv/${slug}`, createdAt: SEEDED, updatedAt: SEEDED };
  };
  const disk = (device: string, mountPoint: string, total: number, used: number) => {
    return { device, mountPoint, fsType: 'ext4', total: total * GIB, used: used * GIB, free: (total - used) * GIB };
  };
  const readOnly = { canRead: true, canWrite: false, canDelete: false, canShare: false };
  return {
    scopes: FAMILIES.map((family): Scope => `${family}:read`),
    /** Those of the token's account. An admin has the other two as well. */
    rights: { admin: true, storage: false, userManager: false },
    revoked: false,
    /** False for a release from before MCP. */
    hasMcp: true,
    /** An update or restart is under way. */
    maintenance: false,
    /** File jobs answer as if they had outlasted the server's wait. */
    slowJobs: false,
    /** When set, the first step of an approved plan fails with this text. */
    planFailure: null as string | null,
    lastId: 0,
    approvals: [] as Approval[],

    places: [place('Media'), place('Downloads'), place('Private')],
    closedPlaces: ['place-private'],
    placesWithTrash: ['place-media'],
    files: seedFiles(),
    trash: {} as Record<string, Entry>,

    apps: [
      newApp('plex', 'plexinc/pms-docker:1.41', 'running', ['TZ=UTC', 'PLEX_TOKEN=seeded-plex-token']),
      newApp('paperless', 'paperlessngx/paperless-ngx:2.14', 'running', ['DB_PASSWORD=seeded-password']),
    ],
    catalog: [
      { id: 'plex', name: 'Plex', image: 'plexinc/pms-docker:1.41' },
      { id: 'paperless', name: 'Paperless', image: 'paperlessngx/paperless-ngx:2.14' },
      { id: 'jellyfin', name: 'Jellyfin', image: 'jellyfin/jellyfin:10.10' },
    ],

    disks: [disk('/dev/nvme0n1p2', '/', 100, 31), disk('/dev/md0', '/srv', 4000, 3720)],
    raids: [{ name: 'md0', level: 'raid1', state: 'active', devices: ['sda', 'sdb'], active: 2, total: 2 }],
    smart: [
      { device: 'sda', passed: true, temperature: 36, powerOnHours: 14_200, reallocatedSectors: 0 },
      { device: 'sdb', passed: true, temperature: 41, powerOnHours: 31_900, reallocatedSectors: 8 },
      { device: 'nvme0n1', passed: true, temperature: 44, powerOnHours: 9100, reallocatedSectors: 0 },
    ],
    alerts: [{ id: 'alert-srv', severity: 'warning', message: '/srv is 93% full', since: SEEDED }],
    /** Storage and system plans that were carried out. */
    applied: [] as { op: string; input: Json }[],

    users: [
      { id: 'user-admin', username: 'admin', isAdmin: true, samba: true },
      { id: 'user-alice', username: 'alice', isAdmin: false, samba: true },
      { id: 'user-bob', username: 'bob', isAdmin: false, samba: false },
    ],
    groups: [{ id: 'group-family', name: 'family', members: ['alice', 'bob'] }],
    shares: [
      { id: 'share-media', name: 'Media', placeId: 'place-media', readOnly: true },
      { id: 'share-downloads', name: 'Downloads', placeId: 'place-downloads', readOnly: false },
    ],
    permissions: [{ placeId: 'place-media', subjectType: 'group', subjectId: 'group-family', ...readOnly }],

    hostname: 'nas',
    update: { installed: 'v1.60.0', available: 'v1.61.0' as string | null },
    backups: {
      plans: [
        { id: 'backup-nightly', name: 'Nightly', schedule: '0 3 * * *' },
        { id: 'backup-offsite', name: 'Offsite', schedule: '0 4 * * 0' },
      ],
      runs: [
        { id: 'run-nightly', planId: 'backup-nightly', status: 'success', startedAt: SEEDED },
        { id: 'run-offsite', planId: 'backup-offsite', status: 'failed', startedAt: SEEDED, error: 'Timed out' },
      ],
    },
    /** Newest first. */
    audit: [
      { at: '2025-01-15T11:00:00.000Z', user: 'admin', via: 'mcp', action: 'search_files' },
      { at: '2025-01-15T10:00:00.000Z', user: 'admin', via: 'dashboard', action: 'app.restart' },
      { at: SEEDED, user: 'alice', via: 'dashboard', action: 'auth.login' },
    ],
  };
}
