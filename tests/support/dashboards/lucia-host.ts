// Lucia's routes for nodes, the controller ("Spark") and the network.
import type { Json } from './listen.ts';
import type { Node, State } from './lucia-state.ts';
import { containersOf, featuresOf, GIB, HOUR, hasReport, isOnline, lastSeen, time } from './lucia-state.ts';
import type { Routes } from './lucia-wire.ts';
import { lenient, refuse } from './lucia-wire.ts';
import { boolean, object, oneOf, strings } from './schema.ts';

const INGRESS = '192.0.2.10';

// Paths take the GUID only, though bodies take the hostname.
const nodeWithId = (state: State, id: string) =>
  state.nodes.find(({ nodeId }) => nodeId === id.toLowerCase()) ?? refuse(404, 'not_found', 'Not found.');
const stacksOn = (state: State, node: Node) => state.stacks.filter((stack) => stack.node === node.hostname);
const domainOf = (state: State) => state.domain ?? refuse(409, 'no_active_domain', 'No domain is active.');
const samples = (count: number, every: number) =>
  Array.from({ length: count }, (_, index) => ({
    at: time((count - index) * every),
    cpuPercent: 8 + (index % 7),
    memoryPercent: 38,
  }));

function nodeView(state: State, node: Node) {
  const { nodeId, hostname, address, agentUpdateAvailable, gpus, packages } = node;
  const listed = {
    nodeId,
    hostname,
    state: isOnline(node) ? 'Online' : 'Stale',
    lastSeenAt: lastSeen(node),
    address,
    dnsName: state.domain && `${hostname}.${state.domain}`,
    agentUpdateAvailable,
    gpu: gpus[0] ?? null,
  };
  if (node.silentFor === null) return { ...listed, state: 'AwaitingHeartbeat', history: [], status: null };
  const status = {
    osVersion: 'Ubuntu 24.04.1 LTS',
    uptimeSeconds: node.uptimeSeconds,
    loadAverage: 0.42,
    cpuPercent: 11.5,
    memoryTotalBytes: 32 * GIB,
    memoryAvailableBytes: 20 * GIB,
    storageTotalBytes: node.storageTotalBytes,
    storageAvailableBytes: node.storageAvailableBytes,
    runtime: { state: 'Ready', dockerVersion: '27.3.1', gpus },
    features: featuresOf(node),
    updates: {
      state: 'Idle',
      checkedAt: time(2 * HOUR),
      count: packages.length,
      securityCount: packages.filter(({ security }) => security).length,
      restartRequired: node.restartRequired,
      packages: packages.slice(0, 50),
    },
  };
  return { ...listed, history: samples(180, 20_000), status };
}

function action(message: string, effect: () => Partial<Node> = () => ({})): Routes[string] {
  return ({ state }, id) => {
    const node = nodeWithId(state, id);
    // Lucia waits 20 seconds before this answer; a test should not have to.
    if (node.answers === 'never' || !isOnline(node)) refuse(504, 'node_no_answer', `${node.hostname} did not answer.`);
    if (node.answers === 'busy') refuse(503, 'node_busy', `${node.hostname} is busy.`);
    if (node.answers === 'refused') refuse(409, 'action_refused', `${node.hostname} refused the action.`);
    Object.assign(node, effect());
    return { message };
  };
}

function operate({ spark }: State, kind: string, fields: Partial<State['spark']>) {
  return Object.assign(spark, fields, { operation: { kind, state: 'Succeeded', startedAt: time() } });
}

export const hostRoutes: Routes = {
  'GET /nodes': ({ state }) => state.nodes.map((node) => nodeView(state, node)),
  'GET /nodes/{id}/containers': ({ state }, id) => {
    const node = nodeWithId(state, id);
    if (!hasReport(node)) refuse(404, 'no_node_report', `${node.hostname} has not reported lately.`);
    const stacks = stacksOn(state, node);
    const listener = (port: number, process: string, containerId: string | null) => {
      return { protocol: 'tcp', address: '0.0.0.0', port, process, containerId };
    };
    const published = stacks.flatMap((stack) => {
      const [first] = containersOf(stack);
      if (first?.state !== 'running') return [];
      return (stack.manifest.routes ?? []).map(({ port }: Json) => listener(port, 'docker-proxy', first.id));
    });
    const listeners = [listener(22, 'sshd', null), ...published];
    return { reportedAt: lastSeen(node), containers: stacks.flatMap(containersOf), listeners };
  },
  'GET /nodes/{id}/containers/{container}/logs': ({ state, query }, id, container) => {
    const node = nodeWithId(state, id);
    const tail = Number(query.get('tail') ?? 200);
    if (!Number.isInteger(tail) || tail < 1 || tail > 5000) refuse(400, 'invalid_tail', 'tail is 1 to 5000.');
    for (const stack of isOnline(node) ? stacksOn(state, node) : []) {
      const found = containersOf(stack).find((one) => one.id === container || one.name === container);
      if (!found) continue;
      const lines = (stack.logs[found.service] ?? 'Started.\n').split(/(?<=\n)/);
      return { container, logs: lines.slice(-tail).join('').slice(-131_072) };
    }
    refuse(404, 'logs_unavailable', `The logs of ${container} are not available.`);
  },
  'POST /nodes/{id}/updates/check': action('Checking for updates.'),
  'POST /nodes/{id}/updates/install': action('Installing updates.', () => ({ packages: [], restartRequired: true })),
  'POST /nodes/{id}/restart': action('Restarting.', () => ({ uptimeSeconds: 0, restartRequired: false })),
  'POST /nodes/{id}/agent/update': action('Updating the agent.', () => ({ agentUpdateAvailable: false })),

  'GET /nas': () => ({ servers: [{ name: 'nas', address: '192.0.2.20', shares: ['backups', 'media'] }] }),
  'GET /registries': () => ({ registries: [{ host: 'ghcr.io', username: 'owner' }] }),
  'GET /routes/external': () => ({ routes: [{ host: 'router', address: '192.0.2.1', port: 443 }] }),
  'GET /telemetry': () => ({ samples: samples(60, 60_000) }),

  'GET /packages': ({ state }) => state.spark,
  'POST /packages/check': ({ state }) => operate(state, 'check', { lastUpdateCheckAt: time() }),
  'POST /packages/install': ({ state, body }) => {
    const schema = object({ packages: strings(), includePlatform: boolean(), restart: oneOf('none', 'services') });
    const { packages, includePlatform } = lenient(body, schema);
    const chosen = state.spark.updates.filter(
      (one) => packages.includes(one.name) && (includePlatform || !one.platform),
    );
    return operate(state, 'install', {
      updates: state.spark.updates.filter((one) => !chosen.includes(one)),
      restart: { required: state.spark.restart.required || chosen.some(({ platform }) => platform) },
    });
  },
  'POST /packages/restart-spark': ({ state, body }) => {
    if (!lenient(body, object({ confirm: boolean() })).confirm) refuse(400, 'invalid_body', 'Confirm the restart.');
    return operate(state, 'restart', { restart: { required: false } });
  },

  'GET /domains/overview': ({ state }) => {
    const namespace = domainOf(state);
    // Only Lucia's own name and the nodes' are checked, never an app's.
    const dnsRecords = [{ hostname: 'lucia', address: INGRESS }, ...state.nodes].map(({ hostname, address }) => ({
      hostname: `${hostname}.${namespace}`,
      expectedAddress: address,
      state: 'Matches',
      records: [address],
    }));
    const routes = [{ hostname: `lucia.${namespace}`, target: INGRESS }];
    return {
      checkedAt: time(),
      namespace,
      ingressAddress: INGRESS,
      dnsError: null,
      gatewayError: null,
      routes,
      dnsRecords,
    };
  },
  'GET /domains/status': ({ state }) => ({ state: state.domain ? 'Active' : 'NotConfigured', namespace: state.domain }),
  'GET /connections/adguard': () => ({ configured: true, url: 'https://192.0.2.2' }),
  'GET /lab-map': ({ state }) => {
    const mac = (last: number) => `00:00:5e:00:53:${last.toString(16).padStart(2, '0')}`;
    const device = (kind: string, name: string, last: number) => {
      return { kind, name, address: `192.0.2.${last}`, mac: mac(last), health: 'ok' };
    };
    const client = (name: string, vendor: string, last: number, online: boolean) => {
      return { mac: mac(last), name, address: `192.0.2.${last}`, online, vendor, lastSeenAt: time(online ? 0 : HOUR) };
    };
    const members = [client('living-room-tv', 'LG', 101, true), client('printer', 'Brother', 102, false)];
    return {
      unifi: { state: 'Connected' },
      gateway: device('gateway', 'router', 1),
      networks: [{ name: 'Lab', subnet: '192.0.2.0/24' }],
      devices: [device('switch', 'rack-switch', 3), device('accessPoint', 'hall-ap', 4)],
      hosts: state.nodes.map(({ nodeId, hostname, address }) => ({ nodeId, hostname, address })),
      apps: state.stacks.map(({ name, node }) => ({ name, node })),
      storage: [{ name: 'nas', address: '192.0.2.20' }],
      clientGroups: [{ group: 'Home', online: 1, total: members.length, members }],
    };
  },
};
