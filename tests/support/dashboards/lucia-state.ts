// The lab that the Lucia stand-in starts with. Tests may change any of it.
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import type { Json } from './listen.ts';

export const GIB = 1024 ** 3;
export const HOUR = 3_600_000;
export const ZONE = 'lab.example.com';
export const hex = (length: number) => randomBytes(length / 2).toString('hex');
/** As .NET writes a time: seven decimals and an offset. */
export const time = (ago = 0) => new Date(Date.now() - ago).toISOString().replace('Z', '0000+00:00');

export type Service = { service: string; state: string; health: string | null; image: string; exitCode: number | null };
export type Stack = {
  name: string;
  node: string;
  desired: 'Running' | 'Stopped';
  revision: number;
  updatedAt: string;
  updatedBy: string;
  compose: string;
  env: string;
  manifest: Json;
  status: { state: string; appliedRevision: number; message: string | null; services: Service[] };
  move: Json | null;
  restore: Json | null;
  updates: Json[];
  /** By service. */
  logs: Record<string, string>;
  /** While set, the app crashes again after every apply. */
  crash?: string;
  /** Reads since a change that the node has yet to apply. */
  polls?: number;
  backup: { polls?: number; last: Json | null; lastSuccess: Json | null; snapshots: Json[] };
};

function node(hostname: string, index: number, freeGib: number, packages: Json[] = []) {
  return {
    nodeId: `5f1c2a9e-7b34-4d60-9a18-00000000000${index}`,
    hostname,
    address: `192.0.2.1${index}`,
    /** Seconds since the last report, or null before the first. It does not advance by itself. */
    silentFor: 5 as number | null,
    /** How the node answers an action. */
    answers: 'yes' as 'yes' | 'refused' | 'busy' | 'never',
    agentUpdateAvailable: index === 3,
    gpus: (index === 1 ? [{ index: 0, name: 'NVIDIA GeForce RTX 3060' }] : []) as Json[],
    uptimeSeconds: 86_400 * 9 * index,
    storageTotalBytes: 500 * GIB,
    storageAvailableBytes: freeGib * GIB,
    restartRequired: false,
    packages,
  };
}

export const composeOf = (images: Record<string, string>) =>
  `services:\n${Object.entries(images)
    .map(([name, image]) => `  ${name}:\n    image: ${image}\n    env_file: .env\n    restart: unless-stopped\n`)
    .join('')}`;

/** Enough YAML for block-style compose files. */
export function servicesOf(compose: string, state = 'running'): Service[] {
  const [, block = '', indent = ''] = /^services:\s*\n(( +)[\s\S]*?)(?=^[^\s#]|(?![\s\S]))/m.exec(compose) ?? [];
  return block.split(new RegExp(`^${indent}(?=\\w)`, 'm')).flatMap((part) => {
    const service = /^[\w.-]+/.exec(part)?.[0];
    const image = /image:\s*["']?([^\s"']+)/.exec(part)?.[1];
    return service && image ? [{ service, state, health: null, image, exitCode: state === 'exited' ? 0 : null }] : [];
  });
}

export function newStack(name: string, node: string, rest: Partial<Stack> = {}): Stack {
  return {
    name,
    node,
    desired: 'Running',
    revision: 0,
    updatedAt: time(26 * HOUR),
    updatedBy: 'owner',
    compose: '',
    env: '',
    manifest: { schemaVersion: 1, placement: { node } },
    status: { state: 'Pending', appliedRevision: 0, message: null, services: [] },
    move: null,
    restore: null,
    updates: [],
    logs: {},
    backup: { last: null, lastSuccess: null, snapshots: [] },
    ...rest,
  };
}

export function recordBackup(stack: Stack, ago = 0) {
  const snapshot = { id: hex(64), stack: stack.name, host: stack.node, time: time(ago), size: 42 * GIB };
  stack.backup.snapshots.unshift(snapshot);
  stack.backup.last = stack.backup.lastSuccess = {
    id: randomUUID(),
    state: 'Succeeded',
    startedAt: time(ago + 90_000),
    finishedAt: time(ago),
    snapshot: snapshot.id,
    added: GIB / 4,
    total: snapshot.size,
    message: null,
  };
}

function jellyfin() {
  const compose = `${composeOf({ jellyfin: 'jellyfin/jellyfin:10.10.3' })}    user: "1000:1000"\n    volumes:\n      - ./config:/config\n`;
  const crash = 'Service jellyfin keeps restarting.';
  const services = servicesOf(compose, 'restarting').map((service) => ({ ...service, exitCode: 1 }));
  const log = [
    '[INF] Main: Jellyfin version: 10.10.3',
    '[INF] Main: Program data path: /config',
    '[FTL] Main: Error while starting server',
    "System.UnauthorizedAccessException: Access to the path '/config/log' is denied.",
    " ---> System.IO.IOException: '/config': Permission denied",
  ];
  return newStack('jellyfin', 'node-a', {
    revision: 3,
    compose,
    env: 'TZ=Etc/UTC\n',
    manifest: { schemaVersion: 1, placement: { node: 'node-a' }, routes: [{ host: 'jellyfin', port: 8096 }] },
    status: { state: 'Degraded', appliedRevision: 3, message: crash, services },
    crash,
    logs: { jellyfin: `${log.join('\n')}\n` },
  });
}

function immich(password: string, jwtSecret: string, mailKey: string) {
  const image = 'ghcr.io/immich-app/immich-server';
  const compose = composeOf({ server: `${image}:v1.120.1`, database: 'postgres:16.4' });
  const url = `postgres://immich:${password}@database:5432/immich`;
  const update = (tag: string, major: boolean) => {
    return { image, current: 'v1.120.1', tag, digest: `sha256:${hex(64)}`, major, notes: null };
  };
  const stack = newStack('immich', 'node-b', {
    revision: 7,
    compose,
    env: `TZ=Etc/UTC\nDB_USERNAME=immich\nDB_PASSWORD=${password}\nDB_URL=${url}\nJWT_SECRET=${jwtSecret}\nMAIL_API_KEY=${mailKey}\n`,
    manifest: {
      schemaVersion: 1,
      placement: { node: 'node-b' },
      backup: { enabled: true, mode: 'stop' },
      routes: [{ host: 'photos', port: 2283 }],
    },
    status: { state: 'Running', appliedRevision: 7, message: null, services: servicesOf(compose) },
    updates: [update('v1.121.0', false), update('v2.0.1', true)],
    logs: {
      // The second line leaks a secret with no name beside it to give it away.
      server: `LOG Connecting to ${url}\nLOG Mail relay accepted ${mailKey}\nLOG Immich Server is listening on port 2283\n`,
      database: 'LOG:  database system is ready to accept connections\n',
    },
  });
  for (const days of [3, 2, 1, 0]) recordBackup(stack, (days * 24 + 6) * HOUR);
  return stack;
}

function field(id: string, label: string, kind: string, rest: Json = {}): Json {
  return { id, label, kind, default: null, help: null, options: null, when: null, optional: false, ...rest };
}

function app(id: string, name: string, summary: string, image: string, fields: Json[], rest = {}) {
  const rules = { needs: null as string | null, require: [] as string[], serverBound: false, usesAddress: false };
  return { id, version: 1, name, summary, image, fields, ...rules, ...rest };
}

export function initialState(applyAfterPolls: number) {
  const [password, jwtSecret, mailKey, recoveryPassword] = [hex(24), hex(48), hex(32), hex(40)];
  const port = (value: string) => field('port', 'Port', 'port', { default: value });
  return {
    applyAfterPolls,
    /** One message for each coming apply that is to fail. */
    failures: [] as string[],
    secrets: [password, jwtSecret, mailKey, recoveryPassword],
    recoveryPassword,
    nodes: [
      node('node-a', 1, 310),
      node('node-b', 2, 220, [
        { name: 'openssl', current: '3.0.13-0ubuntu3.4', candidate: '3.0.13-0ubuntu3.5', security: true },
        { name: 'vim', current: '2:9.1.0016-1ubuntu7.5', candidate: '2:9.1.0016-1ubuntu7.6', security: false },
      ]),
      node('node-c', 3, 12),
    ],
    stacks: [jellyfin(), immich(password, jwtSecret, mailKey)],
    catalog: [
      app('uptime-kuma', 'Uptime Kuma', 'Watches your services.', 'louislam/uptime-kuma:1.23.15', [port('3001')]),
      app('vaultwarden', 'Vaultwarden', 'Keeps your passwords.', 'vaultwarden/server:1.32.5', [
        port('8222'),
        field('domain', 'Domain', 'text', { optional: true }),
        field('signups', 'Sign-ups', 'choice', { default: 'closed', options: ['open', 'closed'] }),
        field('adminToken', 'Admin token', 'secret'),
        field('database', 'Database', 'hidden', { default: 'sqlite' }),
      ]),
      app(
        'ollama',
        'Ollama',
        'Runs language models.',
        'ollama/ollama:0.5.1',
        [port('11434'), field('gpus', 'GPUs', 'gpus', { default: 'all' })],
        { needs: 'An NVIDIA GPU', require: ['gpu'], serverBound: true },
      ),
    ],
    backupDestination: { share: 'nas/backups' } as Json | null,
    domain: ZONE as string | null,
    /** The folders that deletes and restores leave on the nodes. */
    leftovers: [] as { node: string; folder: string }[],
    spark: {
      updates: [
        { name: 'curl', currentVersion: '8.5.0-2', candidateVersion: '8.5.0-3', security: true, platform: false },
        {
          name: 'nvidia-driver',
          currentVersion: '580.82',
          candidateVersion: '580.95',
          security: false,
          platform: true,
        },
      ].map((update) => ({ ...update, restart: update.platform ? 'spark' : 'none' })),
      restart: { required: false },
      operation: null as Json | null,
      lastUpdateCheckAt: time(5 * HOUR),
    },
    models: ['lucia-local'],
    reply: ['Hello ', 'from ', 'Lucia.'],
  };
}

export type State = ReturnType<typeof initialState>;
export type Node = State['nodes'][number];
export type App = State['catalog'][number];

export const isOnline = (node: Node) => node.silentFor !== null && node.silentFor <= 120;
// A report goes stale 30 seconds before its node does.
export const hasReport = (node: Node) => node.silentFor !== null && node.silentFor <= 90;
export const lastSeen = (node: Node) => (node.silentFor === null ? null : time(node.silentFor * 1000));
export const featuresOf = (node: Node) => (node.gpus.length > 0 ? ['docker', 'gpu'] : ['docker']);
export const unmet = (node: Node, needs: string[]) => needs.filter((need) => !featuresOf(node).includes(need));

export function containersOf({ name, status }: Stack) {
  const labels: Json = { running: 'Up 2 hours', restarting: 'Restarting (1) 8 seconds ago' };
  return status.services.map(({ service, state, image, exitCode }) => ({
    id: createHash('sha256').update(`${name}/${service}`).digest('hex').slice(0, 12),
    name: `${name}-${service}-1`,
    image,
    state,
    status: labels[state] ?? `Exited (${exitCode}) 1 minute ago`,
    project: name,
    service,
    ports: '',
  }));
}
