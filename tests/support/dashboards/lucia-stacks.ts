// Lucia's routes for apps ("stacks"), the catalog and backups.
import type { Json } from './listen.ts';
import { backupRun, change, nodeNamed, poll, pollBackup, view } from './lucia-apply.ts';
import type { App, Node, Stack, State } from './lucia-state.ts';
import { composeOf, HOUR, isOnline, newStack, time, unmet } from './lucia-state.ts';
import type { Call, Routes } from './lucia-wire.ts';
import { dictionary, list, nullable, refuse, strict } from './lucia-wire.ts';
import { boolean, integer, object, oneOf, string, strings } from './schema.ts';

const PORT = integer({ minimum: 1, maximum: 65_535 });
const SETTINGS = dictionary(string());
const BACKUP = object({ enabled: boolean(), 'mode?': oneOf('live', 'stop') });
const SAVE = object({
  compose: nullable(string()),
  env: nullable(string()),
  manifest: object({
    schemaVersion: integer({ minimum: 1, maximum: 1 }),
    placement: object({ 'node?': string(), 'require?': strings() }),
    'template?': object({ id: string(), version: integer(), 'settings?': SETTINGS }),
    'backup?': BACKUP,
    'address?': string(),
    'routes?': list(object({ host: string(), port: PORT, 'grpcPort?': PORT, 'public?': string() })),
  }),
  'expectedRevision?': integer(),
});
const SECRET_LINE = /^\w*(?:pass|pwd|secret|token|private|credential|salt|cookie|authorization|key(?==))\w*=(.+)$/gim;

const invalid = (message: string) => refuse(400, 'invalid_stack', message);
const appNamed = (state: State, id: string) =>
  state.catalog.find((app) => app.id === id) ?? refuse(404, 'unknown_app', `The catalog has no app "${id}".`);
const stackNamed = (state: State, name: string) =>
  state.stacks.find((stack) => stack.name === name) ?? refuse(404, 'stack_not_found', `No app is named "${name}".`);
const suits = (state: State, node: Node, needs: string[]) =>
  isOnline(node) &&
  unmet(node, needs).length === 0 &&
  state.stacks.filter((stack) => stack.node === node.hostname).length < 32;

function idle(state: State, name: string) {
  const stack = stackNamed(state, name);
  if (stack.move) refuse(409, 'stack_moving', `${name} is moving to another server.`);
  if (stack.restore) refuse(409, 'stack_restoring', `${name} is being restored.`);
  return stack;
}

/** A secret setting goes to env alone, and a blank one keeps what is saved there. */
function render(app: App, given: Json | null | undefined, savedEnv = '') {
  const unknown = Object.keys(given ?? {}).find((id) => !app.fields.some((field) => field.id === id));
  if (unknown) refuse(400, 'invalid_settings', `${app.name} has no setting "${unknown}".`);
  const settings: Json = {};
  const lines = app.fields.map((field) => {
    const name = field.id.replace(/[A-Z]/g, '_$&').toUpperCase();
    const saved = field.kind === 'secret' && new RegExp(`^${name}=(.*)$`, 'm').exec(savedEnv)?.[1];
    const value = given?.[field.id] || saved || field.default || '';
    const badPort = field.kind === 'port' && !(/^[1-9]\d*$/.test(value) && Number(value) < 65_536);
    if (value ? badPort || field.options?.includes(value) === false : !field.optional) {
      refuse(400, 'invalid_settings', `${field.label} is missing or not valid.`);
    }
    if (field.kind !== 'secret') settings[field.id] = value;
    return `${name}=${value}\n`;
  });
  return { compose: composeOf({ [app.id]: app.image }), env: lines.join(''), settings };
}

function save({ state, body }: Call, name: string) {
  const { manifest, expectedRevision, ...given } = strict(body, SAVE);
  if (!/^[a-z][a-z0-9-]{0,39}$/.test(name)) invalid('A name is up to 40 lowercase letters, digits and hyphens.');
  const old = state.stacks.some((stack) => stack.name === name) ? idle(state, name) : undefined;
  if (typeof expectedRevision === 'number' && expectedRevision !== (old?.revision ?? 0)) {
    refuse(409, 'stack_changed', `${name} has changed since it was read.`);
  }
  const { placement, template } = manifest;
  const app = template ? appNamed(state, template.id) : undefined;
  if (app) {
    if (template.version < 1 || template.version > app.version) invalid(`${app.name} has no such version.`);
    const { settings, ...files } = render(app, template.settings, old?.env);
    Object.assign(given, files);
    template.settings = settings;
    placement.require = [...new Set([...(placement.require ?? []), ...app.require])];
  }
  // A null env is an empty one: nothing of the old env is kept.
  const compose: string = given.compose ?? '';
  const env: string = given.env ?? '';
  if (!compose.trim() || Buffer.byteLength(compose) > 128 * 1024) invalid('Compose is needed, up to 128 KiB.');
  if (Buffer.byteLength(env) > 32 * 1024 || env.split('\n').some((line) => !/^(\s*$|#|[A-Za-z_]\w*=)/.test(line))) {
    invalid('The environment is up to 32 KiB of NAME=value lines.');
  }
  if (old && placement.node && placement.node !== old.node)
    refuse(409, 'use_move', 'Move the app to change its server.');

  let stack = old;
  if (!stack) {
    if (state.stacks.length >= 64) refuse(409, 'too_many_stacks', 'Lucia runs at most 64 apps.');
    const node =
      state.nodes.find(
        (node) => (placement.node ?? node.hostname) === node.hostname && suits(state, node, placement.require ?? []),
      ) ?? refuse(409, 'no_eligible_node', 'No server can run this app.');
    stack = newStack(name, node.hostname);
    state.stacks.push(stack);
  }
  for (const [, secret] of env.matchAll(SECRET_LINE)) {
    if (secret && !state.secrets.includes(secret)) state.secrets.push(secret);
  }
  return change(state, stack, { compose, env, manifest });
}

function rerun({ state }: Call, name: string) {
  const stack = idle(state, name);
  if (stack.desired === 'Stopped') refuse(409, 'stack_stopped', `${name} is stopped. Start it first.`);
  return change(state, stack);
}

function cancel(state: State, name: string, what: 'move' | 'restore') {
  const stack = stackNamed(state, name);
  if (!stack[what]) refuse(409, `no_${what}`, `${name} has no ${what} to cancel.`);
  return change(state, stack, { [what]: null });
}

function backupView(stack: Stack) {
  const { polls, last, lastSuccess, snapshots } = stack.backup;
  const enabled = stack.manifest.backup?.enabled ?? false;
  const untilThree = 24 * HOUR - ((Date.now() - 3 * HOUR) % (24 * HOUR));
  return {
    name: stack.name,
    node: stack.node,
    enabled,
    mode: stack.manifest.backup?.mode ?? 'live',
    requested: polls !== undefined,
    running: polls ? backupRun(stack) : null,
    last,
    lastSuccess,
    nextRun: enabled ? time(-untilThree) : null,
    snapshots: snapshots.slice(0, 100),
  };
}

export const stackRoutes: Routes = {
  'GET /stacks': ({ state }) => {
    for (const stack of state.stacks) poll(state, stack);
    return { stacks: state.stacks.map((stack) => view(state, stack)) };
  },
  'GET /stacks/{name}': ({ state }, name) => {
    const stack = stackNamed(state, name);
    poll(state, stack);
    const { compose, env, manifest } = stack;
    const routes: Json[] = (state.domain && manifest.routes) || [];
    const urls = (key: string) => routes.filter((one) => one[key]).map((one) => `https://${one[key]}.${state.domain}`);
    return {
      stack: view(state, stack),
      compose,
      env,
      manifest,
      address: manifest.address ?? nodeNamed(state, stack.node)?.address ?? null,
      urls: urls('host'),
      zone: state.domain,
      publicAccess: state.domain !== null,
      publicUrls: urls('public'),
    };
  },
  'PUT /stacks/{name}': save,
  'DELETE /stacks/{name}': ({ state }, name) => {
    const stack = idle(state, name);
    state.stacks.splice(state.stacks.indexOf(stack), 1);
    state.leftovers.push({ node: stack.node, folder: name });
  },
  'POST /stacks/{name}/start': ({ state }, name) => change(state, idle(state, name), { desired: 'Running' }),
  'POST /stacks/{name}/stop': ({ state }, name) => change(state, idle(state, name), { desired: 'Stopped' }),
  'POST /stacks/{name}/restart': rerun,
  'POST /stacks/{name}/update': rerun,
  'POST /stacks/{name}/cancel-move': ({ state }, name) => cancel(state, name, 'move'),
  'POST /stacks/{name}/cancel-restore': ({ state }, name) => cancel(state, name, 'restore'),
  'POST /stacks/{name}/move': ({ state, body }, name) => {
    const { node } = strict(body, object({ node: string() }));
    const stack = idle(state, name);
    const [source, target] = [nodeNamed(state, stack.node), nodeNamed(state, node)];
    if (state.catalog.find(({ id }) => id === stack.manifest.template?.id)?.serverBound) {
      refuse(409, 'server_bound', `${name} is tied to its server.`);
    }
    if (!source || !isOnline(source)) refuse(409, 'source_offline', `${stack.node} is offline.`);
    if (!target || target === source || !suits(state, target, stack.manifest.placement.require ?? [])) {
      refuse(409, 'target_not_ready', `${node} cannot take this app.`);
    }
    return change(state, stack, { move: { from: stack.node, to: node, startedAt: time() } });
  },
  'POST /stacks/{name}/upgrade-images': ({ state, body }, name) => {
    const { major } = strict(body, object({ 'major?': boolean() }));
    const stack = idle(state, name);
    const offered = stack.updates.filter((update) => major || !update.major);
    if (offered.length === 0) refuse(409, 'no_image_updates', `${name} has no image updates.`);
    // Majors go first, so a minor update of the same image finds nothing left to replace.
    for (const { image, current, tag } of offered.toSorted((a, b) => b.major - a.major)) {
      stack.compose = stack.compose.replaceAll(`${image}:${current}`, `${image}:${tag}`);
      for (const update of stack.updates) if (update.image === image && update.major && !major) update.current = tag;
    }
    return change(state, stack, { updates: stack.updates.filter((update) => !offered.includes(update)) });
  },
  'PUT /stacks/{name}/public': ({ state, body }, name) => {
    const { host, public: label } = strict(body, object({ host: string(), public: nullable(string()) }));
    const stack = idle(state, name);
    const route =
      stack.manifest.routes?.find((one: Json) => one.host === host) ??
      refuse(404, 'route_not_found', `${name} has no route "${host}".`);
    if (label && !/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(label)) invalid('A public name is one DNS label.');
    route.public = label || null;
    return change(state, stack);
  },

  'GET /catalog': ({ state }) => ({
    apps: state.catalog.map(({ image, ...app }) => ({
      ...app,
      servers: state.nodes.map((node) => {
        const missing = unmet(node, app.require);
        const reason = missing.length > 0 ? `This server lacks: ${missing.join(', ')}.` : null;
        return { nodeId: node.nodeId, hostname: node.hostname, unmet: missing, reason };
      }),
    })),
  }),
  'POST /catalog/{app}/preview': ({ state, body }, id) => {
    const { node, settings } = strict(body, object({ node: string(), settings: nullable(SETTINGS) }));
    const app = appNamed(state, id);
    if (!nodeNamed(state, node)) refuse(404, 'node_not_found', `No server is named "${node}".`);
    const fields = app.fields.map((field) => (field.kind === 'secret' ? { ...field, optional: true } : field));
    return { compose: render({ ...app, fields }, settings).compose, require: app.require };
  },

  'GET /backups': ({ state }) => {
    for (const stack of state.stacks) pollBackup(state, stack);
    return {
      destination: state.backupDestination,
      schedule: { time: '03:00', keepDaily: 7, keepWeekly: 4, keepMonthly: 6 },
      shares: ['nas/backups'],
      apps: state.stacks.map(backupView),
    };
  },
  'GET /backups/recovery': ({ state }) => ({ repository: '/mnt/nas/backups/lucia', password: state.recoveryPassword }),
  'POST /stacks/{name}/backup': ({ state }, name) => {
    const { backup } = idle(state, name);
    if (!state.backupDestination) refuse(409, 'no_backup_destination', 'Choose where backups go first.');
    if (backup.polls !== undefined) refuse(409, 'backup_pending', `A backup of ${name} is already waiting.`);
    backup.polls = 0;
    return { requested: true };
  },
  'PUT /stacks/{name}/backup': ({ state, body }, name) => {
    const { enabled, mode } = strict(body, BACKUP);
    const stack = stackNamed(state, name);
    stack.manifest.backup = { enabled, mode: mode ?? stack.manifest.backup?.mode ?? 'live' };
    return view(state, stack);
  },
  'POST /stacks/{name}/restore': ({ state, body }, name) => {
    const { snapshot } = strict(body, object({ snapshot: string() }));
    const stack = idle(state, name);
    if (!stack.backup.snapshots.some(({ id }) => id === snapshot)) {
      refuse(404, 'unknown_snapshot', `${name} has no such snapshot.`);
    }
    return change(state, stack, { restore: { snapshot, startedAt: time() } });
  },
};
