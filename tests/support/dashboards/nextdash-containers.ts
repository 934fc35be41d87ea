// nextDash's container tools and network tests. No test sends any traffic.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from './listen.ts';
import type { Container, State, Tool } from './nextdash-state.ts';
import {
  clamp,
  DESTROY,
  findBookmark,
  findContainer,
  READ,
  refuse,
  sameUrl,
  sorted,
  tally,
  WRITE,
} from './nextdash-state.ts';
import { boolean, integer, object, oneOf, string } from './schema.ts';

const containerRead = { needs: 'mcpContainersRead', annotations: READ } as const;

function detail(state: State, c: Container) {
  const running = c.state === 'running';
  const linked = state.bookmarks.find((b) => b.container === c.name);
  return {
    id: c.id,
    name: c.name,
    image: c.image,
    state: c.state,
    status_text: c.state === 'exited' ? 'Exited (0) 1 minute ago' : 'Up 3 days',
    update_available: c.updateAvailable,
    ports: [`${c.port}/tcp`],
    cpu_percent: running ? c.cpu : null,
    mem_percent: running ? c.memory : null,
    restarts: c.restarts,
    uptime: running ? '3d' : '',
    uptime_seconds: running ? 259_200 : 0,
    host: 'local',
    bookmark: linked ? { name: linked.name, url: linked.url } : null,
  };
}
type Detail = ReturnType<typeof detail>;

const sortKeys: Record<string, (c: Detail) => string | number> = {
  name: (c) => c.name,
  cpu: (c) => c.cpu_percent ?? 0,
  memory: (c) => c.mem_percent ?? 0,
  uptime: (c) => c.uptime_seconds,
  restarts: (c) => c.restarts,
};
const groupKeys: Record<string, (c: Detail) => string> = {
  state: (c) => c.state,
  image: (c) => c.image,
  host: (c) => c.host,
  linked: (c) => (c.bookmark ? 'linked' : 'unlinked'),
};
const actions: Record<string, (c: Container, state: State) => unknown> = {
  start: (c) => (c.state = 'running'),
  stop: (c) => (c.state = 'exited'),
  restart: (c) => Object.assign(c, { state: 'running', restarts: c.restarts + 1 }),
  pause: (c) => (c.state = 'paused'),
  unpause: (c) => (c.state = 'running'),
  remove: (c, { containers }) => containers.splice(containers.indexOf(c), 1),
  update: (c) => (c.updateAvailable = false),
  rollback: (c) => (c.updateAvailable = true),
};

export const containerTools: Tool[] = [
  {
    ...containerRead,
    name: 'list_containers',
    description: 'The Docker containers, with state and load.',
    inputSchema: object({ 'limit?': integer() }),
    run({ limit }, state) {
      const containers = state.containers.slice(0, clamp(limit, 50, 200)).map((c) => ({
        id: c.id,
        name: c.name,
        image: c.image,
        state: c.state,
        update_available: c.updateAvailable,
        cpu: c.state === 'running' ? `${c.cpu}%` : null,
        memory: c.state === 'running' ? `${c.memory}%` : null,
      }));
      return { containers, truncated: containers.length < state.containers.length };
    },
  },
  {
    ...containerRead,
    name: 'get_container',
    description: 'One container, by exact name or id prefix, without its environment.',
    inputSchema: object({ container: string() }),
    run: ({ container }, state) => detail(state, findContainer(state, container)),
  },
  {
    ...containerRead,
    name: 'get_container_logs',
    description: "The end of a container's log, oldest line first.",
    token: true,
    inputSchema: object({ container: string(), 'lines?': integer() }),
    run: ({ container, lines }, state) => ({
      lines: findContainer(state, container).logs.slice(-clamp(lines, 100, 200)),
    }),
  },
  {
    ...containerRead,
    name: 'query_containers',
    description: 'Filter, sort and group containers.',
    inputSchema: object({
      'state?': string(),
      'image?': string(),
      'update_available?': boolean(),
      'linked?': boolean(),
      'min_cpu?': { type: 'number' },
      'min_mem_percent?': { type: 'number' },
      'sort?': oneOf(...Object.keys(sortKeys)),
      'order?': oneOf('asc', 'desc'),
      'group_by?': oneOf(...Object.keys(groupKeys)),
      'limit?': integer(),
    }),
    run(args, state) {
      const all = state.containers.map((c) => detail(state, c));
      const found = all
        .filter((c) => (!args.state || c.state === args.state) && c.image.includes(args.image ?? ''))
        .filter((c) => args.update_available !== !c.update_available && args.linked !== !c.bookmark)
        .filter((c) => (c.cpu_percent ?? 0) >= (args.min_cpu ?? 0))
        .filter((c) => (c.mem_percent ?? 0) >= (args.min_mem_percent ?? 0));
      const key = groupKeys[args.group_by];
      const limit = key && args.limit === 0 ? 0 : clamp(args.limit, 50, 200);
      const containers = sorted(found, sortKeys[args.sort ?? 'name'], args.order).slice(0, limit);
      const linked = all.filter((c) => c.bookmark).length;
      return {
        available: true,
        total: found.length,
        returned: containers.length,
        truncated: containers.length < found.length,
        summary: { total: all.length, linked, unlinked: all.length - linked },
        groups: key && tally(found.map(key)),
        notes: [],
        containers,
      };
    },
  },
  {
    name: 'container_action',
    description: 'Start, stop, restart, pause, unpause, remove, update or roll back a container.',
    needs: 'mcpContainersControl',
    annotations: DESTROY,
    token: true,
    inputSchema: object({ container: string(), action: oneOf(...Object.keys(actions)) }),
    async run({ container, action }, state) {
      const c = findContainer(state, container);
      if (c.name === 'nextdash' && !['start', 'unpause'].includes(action)) {
        refuse(`nextDash will not ${action} its own container.`, { reason: 'self' });
      }
      if (state.busy.has(c.id)) refuse('Another action is under way.', { reason: 'busy' });
      if (action === 'remove' && c.state !== 'exited') {
        refuse('Stop the container before removing it.', { reason: 'running' });
      }
      state.busy.add(c.id);
      if (state.actionMs > 0) await sleep(state.actionMs, undefined, { ref: false });
      state.busy.delete(c.id);
      actions[action](c, state);
      return { done: true, container: c.name, action };
    },
  },
];

const net = { needs: 'mcpNetTools', annotations: READ } as const;
const closed = (fields: Json) => ({ ...object(fields), additionalProperties: false });
const address = { url: string(), 'page?': integer() };
const probe = {
  ...address,
  'type?': oneOf('tcp', 'ping', 'dns', 'tls', 'http', 'json'),
  'check_id?': string(),
  'record?': string(),
  'path?': string(),
  'json_path?': string(),
  'op?': string(),
  'expect?': string(),
};

function findCheck(state: State, id: string) {
  return state.netChecks.find((check) => check.check_id === id) ?? refuse('No such check.');
}

export const netTools: Tool[] = [
  {
    ...net,
    name: 'run_network_test',
    description: "Run one network test against a bookmark's host.",
    annotations: { ...READ, openWorldHint: true },
    token: true,
    inputSchema: closed(probe),
    run(args, state) {
      const { url, down = '' } = findBookmark(state, args);
      if (args.check_id) findCheck(state, args.check_id);
      else if (!args.type) refuse('type or check_id is required');
      const { hostname: host, port, protocol } = new URL(url);
      const target = { host, ip: '192.0.2.10', port: Number(port || (protocol === 'http:' ? 80 : 443)) };
      return { ok: !down, ms: 12, class: down, ...(down && { error: down }), detail: '', ...target };
    },
  },
  {
    ...net,
    name: 'list_net_checks',
    description: 'The saved network checks.',
    inputSchema: closed({ 'url?': string(), 'page?': integer(), 'limit?': integer() }),
    run({ url, limit }, state) {
      const found = state.netChecks.filter((check) => !url || sameUrl(check.url, url));
      const checks = found.slice(0, clamp(limit, 50, 200));
      return { checks, total: found.length, truncated: checks.length < found.length };
    },
  },
  {
    ...net,
    name: 'get_net_check',
    description: 'One saved network check.',
    inputSchema: closed({ check_id: string() }),
    run: ({ check_id }, state) => ({ check: findCheck(state, check_id) }),
  },
  {
    ...net,
    name: 'set_net_check',
    description: 'Add or change a network check. A bookmark can have six.',
    annotations: WRITE,
    token: true,
    inputSchema: closed({
      ...probe,
      'enabled?': boolean(),
      'label?': string(),
      'interval_minutes?': integer({ minimum: 5, maximum: 1440 }),
      'timeout_sec?': integer({ minimum: 1, maximum: 10 }),
      'muted?': boolean(),
    }),
    run(args, state) {
      const { url } = findBookmark(state, args);
      if (args.check_id) {
        return { saved: true, check: Object.assign(findCheck(state, args.check_id), args, { url }) };
      }
      if (!args.type) refuse('type is required for a new check');
      if (state.netChecks.filter((check) => check.url === url).length >= 6) {
        refuse('A bookmark can have at most six checks.');
      }
      const check = { enabled: true, ...args, url, check_id: randomBytes(6).toString('hex') };
      state.netChecks.push(check);
      return { saved: true, check };
    },
  },
  {
    ...net,
    name: 'delete_net_check',
    description: 'Delete a network check. It cannot be restored.',
    annotations: DESTROY,
    token: true,
    inputSchema: closed({ ...address, check_id: string() }),
    run(args, state) {
      findBookmark(state, args);
      state.netChecks.splice(state.netChecks.indexOf(findCheck(state, args.check_id)), 1);
      return { deleted: true, check_id: args.check_id };
    },
  },
];
