// HSI's app, storage, user and system tools, apart from those that work through plans.
import { stat } from './hsi-files.ts';
import type { App, State } from './hsi-state.ts';
import { ABSOLUTE, entry, find, newId, now, Queued, REASON, Refusal, tidy, toolsOf, within } from './hsi-state.ts';
import { boolean, integer, oneOf, string } from './schema.ts';

const PLACE_NAME = string({ minLength: 1, maxLength: 100 });

export const mask = (yaml: string) => yaml.replace(/((?:PASSWORD|SECRET|TOKEN|KEY)\w*(?:=|: )).+/gi, '$1********');
const summary = ({ name, status, image }: App) => ({ name, status, containers: [{ name, image, status }] });
const placeOf = (state: State, id: string) => find(state.places, 'id', id, 'Place');

export function assertNoOverlap(state: State, path: string) {
  if (state.places.some((place) => within(path, place.path) || within(place.path, path))) {
    throw new Refusal('CONFLICT', `${path} overlaps an existing Place`);
  }
}

export function addPlace(state: State, name: string, path: string) {
  for (let folder = path; !state.files[folder]; folder = tidy(`${folder}/..`)) state.files[folder] = entry();
  const place = { id: newId(state, 'place'), name, path, createdAt: now(), updatedAt: now() };
  state.places.push(place);
  return place;
}

const readApps = toolsOf('apps:read', 'admin');
const appTools = [
  readApps('list_apps', 'List the installed apps.', {}, (_, state) => state.apps.map(summary)),
  readApps('get_app', 'One app with its compose file.', { name: string() }, ({ name }, state) => {
    const app = find(state.apps, 'name', name, 'App');
    return { ...summary(app), rawYaml: mask(app.rawYaml) };
  }),
  readApps(
    'app_logs',
    "The last lines of a container's log.",
    {
      container: string({ pattern: '^[a-zA-Z0-9_.-]+$' }),
      'lines?': integer({ minimum: 1, maximum: 500, default: 100 }),
    },
    ({ container, lines = 100 }, state) => ({
      lines: find(state.apps, 'name', container, 'Container').logs.slice(-lines),
    }),
  ),
  toolsOf('apps:read')('list_catalog', 'List the apps in the store.', {}, (_, state) =>
    state.catalog.map((item) => ({ ...item, installed: state.apps.some(({ image }) => image === item.image) })),
  ),
  ...['Start', 'Stop', 'Restart'].map((verb) =>
    toolsOf('apps:write', 'admin')(
      `${verb.toLowerCase()}_app`,
      `${verb} an app.`,
      { name: string() },
      (args, state) => {
        find(state.apps, 'name', args.name, 'App').status = verb === 'Stop' ? 'stopped' : 'running';
        return { ok: true };
      },
    ),
  ),
];

const readStorage = toolsOf('storage:read', 'storage');
const storageTools = [
  readStorage('storage_overview', 'Filesystems, RAID arrays and volumes.', {}, (_, { disks, raids }) => ({
    disks,
    raids,
    volumes: [],
  })),
  readStorage(
    'disk_health',
    'S.M.A.R.T. data of a disk, such as sda.',
    { device: string({ pattern: '^[a-z0-9]+$' }) },
    (args, state) => find(state.smart, 'device', args.device, 'Disk'),
  ),
  readStorage('lvm_overview', 'The LVM layout.', {}, () => ({ pvs: [], vgs: [], lvs: [] })),
  readStorage('list_alerts', 'List the current alerts.', {}, (_, state) => state.alerts),
];

const readUsers = toolsOf('users:read', 'admin');
const writeUsers = toolsOf('users:write', 'admin');
const userTools = [
  toolsOf('users:read')('list_users', 'List the accounts.', {}, (_, state) => state.users),
  readUsers('list_groups', 'List the groups and their members.', {}, (_, state) => state.groups),
  readUsers('list_shares', 'List the network shares.', {}, (_, state) => state.shares),
  readUsers('place_permissions', 'Who may do what in a Place.', { placeId: string() }, ({ placeId }, state) => {
    placeOf(state, placeId);
    const of = (type: string) => state.permissions.filter((row) => row.placeId === placeId && row.subjectType === type);
    return { users: of('user'), groups: of('group') };
  }),
  writeUsers(
    'request_create_place',
    'Ask to make a folder a Place.',
    { name: PLACE_NAME, path: ABSOLUTE, 'createFolder?': boolean({ default: false }), ...REASON },
    (args, state) => {
      const path = tidy(args.path);
      assertNoOverlap(state, path);
      return new Queued(`Create the Place ${args.name}`, false, () => {
        assertNoOverlap(state, path);
        if (!args.createFolder) stat(state, path, 'dir');
        return addPlace(state, args.name, path);
      });
    },
  ),
  writeUsers(
    'request_rename_place',
    'Ask to rename a Place.',
    { placeId: string(), name: PLACE_NAME, ...REASON },
    ({ placeId, name }, state) =>
      new Queued(`Rename the Place ${placeOf(state, placeId).name} to ${name}`, false, () =>
        Object.assign(placeOf(state, placeId), { name, updatedAt: now() }),
      ),
  ),
  writeUsers(
    'request_remove_place',
    'Ask to remove a Place with its rights and share. The files stay.',
    { placeId: string(), ...REASON },
    ({ placeId }, state) =>
      new Queued(`Remove the Place ${placeOf(state, placeId).name}`, true, () => {
        state.places.splice(state.places.indexOf(placeOf(state, placeId)), 1);
        state.permissions = state.permissions.filter((row) => row.placeId !== placeId);
        state.shares = state.shares.filter((share) => share.placeId !== placeId);
        return { ok: true };
      }),
  ),
  writeUsers(
    'request_place_access',
    'Ask to set the rights of a user or group in a Place.',
    {
      placeId: string(),
      subjectType: oneOf('user', 'group'),
      subjectId: string(),
      canRead: boolean(),
      canWrite: boolean(),
      canDelete: boolean(),
      canShare: boolean(),
      ...REASON,
    },
    ({ placeId, subjectType, subjectId, canRead, canWrite, canDelete, canShare }, state) => {
      const check = () => {
        find<{ id: string }>(subjectType === 'user' ? state.users : state.groups, 'id', subjectId, 'Subject');
        return placeOf(state, placeId);
      };
      return new Queued(`Change access to ${check().name}`, false, () => {
        check();
        state.permissions = state.permissions.filter((row) => row.placeId !== placeId || row.subjectId !== subjectId);
        state.permissions.push({ placeId, subjectType, subjectId, canRead, canWrite, canDelete, canShare });
        return { ok: true };
      });
    },
  ),
];

const readSystem = toolsOf('system:read', 'admin');
const writeSystem = toolsOf('system:write', 'admin');
const systemTools = [
  toolsOf('system:read')('system_metrics', 'Processor, memory and network load.', {}, () => ({
    cpu: 12,
    memory: { total: 16 * 1024 ** 3, used: 6 * 1024 ** 3 },
    network: { rx: 120_000, tx: 45_000 },
    uptime: 1_036_800,
  })),
  readSystem('system_info', 'Facts about the host.', {}, (_, { hostname }) => ({
    hostname,
    os: 'Debian 12',
    arch: 'x64',
  })),
  readSystem('backup_status', 'Backup plans and their runs.', {}, (_, state) => state.backups),
  readSystem('update_status', 'The installed and the available version.', {}, (_, state) => state.update),
  readSystem(
    'recent_activity',
    'The newest entries of the audit log.',
    { 'limit?': integer({ minimum: 1, maximum: 100, default: 30 }), 'via?': oneOf('dashboard', 'mcp') },
    ({ limit = 30, via }, state) => {
      const items = state.audit.filter((item) => !via || item.via === via);
      return { items: items.slice(0, limit), total: items.length };
    },
  ),
  writeSystem('run_backup', 'Run a backup plan now.', { id: string() }, ({ id }, state) => {
    find(state.backups.plans, 'id', id, 'Backup plan');
    const run = { id: newId(state, 'run'), planId: id, status: 'running', startedAt: now() };
    state.backups.runs.unshift(run);
    return run;
  }),
  writeSystem(
    'request_update',
    'Ask to update HSI, which restarts it.',
    { version: string({ pattern: '^v\\d+\\.\\d+\\.\\d+$' }), ...REASON },
    ({ version }, state) =>
      new Queued(`Update HSI to ${version}`, false, () => {
        const { available } = state.update;
        state.update = { installed: version, available: available === version ? null : available };
        return { ok: true };
      }),
  ),
];

export const adminTools = [...appTools, ...storageTools, ...userTools, ...systemTools];
