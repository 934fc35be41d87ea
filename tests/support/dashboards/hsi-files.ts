// HSI's file tools, and the wall around closed Places.
import { posix } from 'node:path';
import type { Entry, State } from './hsi-state.ts';
import { ABSOLUTE, entry, find, newId, Queued, REASON, Refusal, tidy, toolsOf, within } from './hsi-state.ts';
import type { Json } from './listen.ts';
import { isObject } from './listen.ts';
import { boolean, string, strings } from './schema.ts';

const TEXT_BYTES = 3 * 1024 * 1024;
const TEXT_CHARS = 200_000;
const OVERWRITE_CHARS = 20_000;
const NAME = string({ minLength: 1, maxLength: 255 });

const closed = (state: State) => state.places.filter(({ id }) => state.closedPlaces.includes(id));

/** Only these top-level arguments are looked at: a path in a plan's `input` passes. */
export function guardClosed(state: State, args: Json, writes: boolean) {
  const paths = [args.path, args.parentPath, args.src, args.dstDir, ...(args.paths ?? [])].filter(Boolean).map(tidy);
  for (const place of closed(state)) {
    const touches = (path: string) => within(path, place.path) || (writes && within(place.path, path));
    if (args.placeId === place.id || paths.some(touches)) {
      throw new Refusal('FORBIDDEN', 'This Place is closed to AI access');
    }
  }
}

export function dropClosed(state: State, value: unknown): unknown {
  const hidden = (item: unknown) =>
    isObject(item) && typeof item.path === 'string' && closed(state).some(({ path }) => within(item.path, path));
  if (Array.isArray(value)) return value.filter((item) => !hidden(item)).map((item) => dropClosed(state, item));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, dropClosed(state, field)]));
}

const sizeOf = (item: Entry) => item.size ?? Buffer.byteLength(item.content);
const treeAt = (state: State, root: string) => Object.entries(state.files).filter(([path]) => within(path, root));

export function stat(state: State, path: string, type?: Entry['type']) {
  const item = state.files[tidy(path)];
  if (!item) throw new Refusal('NOT_FOUND', `No such file or directory: ${path}`, 'ENOENT');
  if (type && item.type !== type) {
    throw new Refusal('BAD_REQUEST', `Not a ${type}: ${path}`, type === 'dir' ? 'ENOTDIR' : 'EISDIR');
  }
  return item;
}

function freePath(state: State, folder: string, name: string) {
  if (/\/|^\.{0,2}$/.test(name)) throw new Refusal('BAD_REQUEST', `Invalid name: ${name}`);
  stat(state, folder, 'dir');
  const path = posix.join(tidy(folder), name);
  if (state.files[path]) throw new Refusal('CONFLICT', `Already exists: ${path}`, 'EEXIST');
  return path;
}

function job(state: State, result: Json) {
  return state.slowJobs ? { done: false, jobId: newId(state, 'job'), status: 'running' } : { done: true, result };
}

function transfer(state: State, source: string, folder: string, name: string, keep: boolean) {
  const from = tidy(source);
  stat(state, from);
  const to = freePath(state, folder, name);
  if (within(to, from)) throw new Refusal('BAD_REQUEST', 'A folder cannot go inside itself');
  for (const [path, item] of treeAt(state, from)) {
    state.files[to + path.slice(from.length)] = { ...item };
    if (!keep) delete state.files[path];
  }
  return job(state, { path: to });
}

/** Gives a check that fails once any of the files differs from how it is now. */
function watch(state: State, paths: string[]) {
  const mark = (item?: Entry) => item && [item.type, sizeOf(item), item.mtime, item.ctime, item.uid].join();
  const before = paths.map((path) => mark(stat(state, path)));
  return () => {
    const changed = paths.find((path, index) => mark(state.files[path]) !== before[index]);
    if (changed) throw new Refusal('CONFLICT', `${changed} has changed since the request was made`);
  };
}

function remove(state: State, root: string) {
  const trashed = state.places.some(({ id, path }) => state.placesWithTrash.includes(id) && within(root, path));
  for (const [path, item] of treeAt(state, root)) {
    if (trashed) state.trash[path] = item;
    delete state.files[path];
  }
  return trashed ? { path: root, jobId: null, trashed } : { path: root, jobId: newId(state, 'job') };
}

const read = toolsOf('files:read');
const write = toolsOf('files:write');

export const fileTools = [
  read('list_places', 'List the Places this account can open.', {}, (_, state) => state.places),
  read('list_files', 'List a folder.', { path: ABSOLUTE }, (args, state) => {
    stat(state, args.path, 'dir');
    return Object.entries(state.files)
      .filter(([path]) => path !== '/' && posix.dirname(path) === tidy(args.path))
      .map(([path, item]) => {
        const size = item.type === 'dir' ? null : sizeOf(item);
        return { name: posix.basename(path), path, type: item.type, size, mtime: item.mtime };
      });
  }),
  read('file_info', 'Owner, mode, size and times of a file or folder.', { path: ABSOLUTE }, ({ path }, state) => {
    const item = stat(state, path);
    const { type, uid, mtime, ctime } = item;
    const [mode, size] = type === 'dir' ? ['0755', 4096] : ['0644', sizeOf(item)];
    return { mode, owner: 'admin', group: 'users', uid, gid: 100, type, size, mtime, ctime };
  }),
  read('read_text_file', 'Read a text file.', { path: ABSOLUTE }, ({ path }, state) => {
    const item = stat(state, path, 'file');
    const size = sizeOf(item);
    // These two refusals go out as successes.
    if (size > TEXT_BYTES) return { ok: false, reason: 'too-large', size };
    if (item.content.includes('\0')) return { ok: false, reason: 'binary', size };
    const totalChars = item.content.length;
    return { content: item.content.slice(0, TEXT_CHARS), truncated: totalChars > TEXT_CHARS, totalChars, size };
  }),
  read(
    'search_files',
    'Find files in a Place by name.',
    { placeId: string(), query: string({ minLength: 1, maxLength: 100 }) },
    ({ placeId, query }, state) => {
      const root = find(state.places, 'id', placeId, 'Place').path;
      return treeAt(state, root)
        .filter(([path]) => path !== root && posix.basename(path).toLowerCase().includes(query.toLowerCase()))
        .map(([path, item]) => ({
          path,
          name: posix.basename(path),
          isDir: item.type === 'dir',
          size: sizeOf(item),
          relativePath: posix.relative(root, path),
        }));
    },
  ),
  read('folder_size', 'Disk space for a folder.', { path: ABSOLUTE }, ({ path }, state) => {
    stat(state, path);
    // Despite the name, the figures are the filesystem's.
    const [disk] = state.disks
      .filter(({ mountPoint }) => within(tidy(path), mountPoint))
      .sort((a, b) => b.mountPoint.length - a.mountPoint.length);
    return { total: disk?.total ?? 0, free: disk?.free ?? 0 };
  }),

  write('create_folder', 'Create a folder.', { parentPath: ABSOLUTE, name: NAME }, ({ parentPath, name }, state) => {
    const path = freePath(state, parentPath, name);
    state.files[path] = entry();
    return job(state, { path });
  }),
  write(
    'write_text_file',
    'Write a text file. Replacing one needs approval.',
    { path: ABSOLUTE, content: string({ maxLength: 1_000_000 }), 'overwrite?': boolean({ default: false }), ...REASON },
    (args, state) => {
      const path = tidy(args.path);
      if (!state.files[path] || !args.overwrite) {
        state.files[freePath(state, posix.dirname(path), posix.basename(path))] = entry(args.content);
        return job(state, { path });
      }
      stat(state, path, 'file');
      if (args.content.length > OVERWRITE_CHARS) {
        throw new Refusal('BAD_REQUEST', `A replacement is limited to ${OVERWRITE_CHARS} characters`);
      }
      const assertUnchanged = watch(state, [path]);
      return new Queued(`Replace ${path}`, true, () => {
        assertUnchanged();
        state.files[path] = entry(args.content);
        return { path };
      });
    },
  ),
  write('rename', 'Rename a file or folder.', { path: ABSOLUTE, newName: NAME }, ({ path, newName }, state) =>
    transfer(state, path, posix.dirname(tidy(path)), newName, false),
  ),
  ...['move', 'copy'].map((name) =>
    write(
      name,
      `Send a file or folder into a folder as a ${name}.`,
      { src: ABSOLUTE, dstDir: ABSOLUTE },
      (args, state) => transfer(state, args.src, args.dstDir, posix.basename(tidy(args.src)), name === 'copy'),
    ),
  ),
  write(
    'delete_files',
    // HSI says "permanently" even where the Place has a trash.
    'Permanently delete files or folders, once approved.',
    { paths: strings({ items: ABSOLUTE, minItems: 1, maxItems: 20 }), ...REASON },
    (args, state) => {
      const paths: string[] = args.paths.map(tidy);
      const assertUnchanged = watch(state, paths);
      return new Queued(`Delete ${paths.join(', ')}`, true, () => {
        assertUnchanged();
        return { jobs: paths.map((path) => remove(state, path)) };
      });
    },
  ),
];
