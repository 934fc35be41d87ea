// Narrows files down by size, then by their two ends, then by a hash of the whole. Their content stays on the server.

import { eachRecord } from '../../support/records.ts';
import type { Server } from '../server.ts';
import { type Script, sh } from '../shell/script.ts';
import { type Entry, overPaths } from './disk.ts';

/** A multiple of three, so that each sample makes exactly one line of Base64. */
const SAMPLE_BYTES = 768;
const SAMPLES_AT_ONCE = 20_000;
/** Up to these sizes, hashing the whole costs no more than opening the file once more. */
const WORTH_SAMPLING = { head: 8 * 1024, tail: 1024 ** 2 };

/** Prints one number for each file, the same for the same sample. No program at hand hashes a part of many files in one go. */
const sampling = (end: 'head' | 'tail'): Script => sh`xargs -0r ${end} -qc ${SAMPLE_BYTES} -- 2>/dev/null |
  base64 -w ${(SAMPLE_BYTES / 3) * 4} | awk '{ print ($0 in seen) ? seen[$0] : (seen[$0] = NR) }'`;

const HASHING = sh`xargs -0r "$(command -v b2sum || echo sha256sum)" -z -- 2>/dev/null; :`;

/** Those of the last search, by the file's version. A clean-up searches again before it acts. */
const knownHashes = new WeakMap<Server, Map<string, string>>();

const split = (files: Entry[], keyOf: (file: Entry) => unknown): Entry[][] =>
  [...Map.groupBy(files, keyOf)].flatMap(([key, set]) => (key !== undefined && set.length > 1 ? [set] : []));

const sizeOf = ([first]: Entry[]): number => first?.size ?? 0;

function* inBatches(sets: Entry[][]): Generator<Entry[][]> {
  let [start, count] = [0, 0];
  for (const [at, set] of sets.entries()) {
    count += set.length;
    if (count < SAMPLES_AT_ONCE && at < sets.length - 1) continue;
    yield sets.slice(start, at + 1);
    [start, count] = [at + 1, 0];
  }
}

async function bySample(
  server: Server,
  sets: Entry[][],
  end: 'head' | 'tail',
  signal: AbortSignal,
): Promise<Entry[][]> {
  const narrowed = [sets.filter((set) => sizeOf(set) <= WORTH_SAMPLING[end])];
  for (const batch of inBatches(sets.filter((set) => sizeOf(set) > WORTH_SAMPLING[end]))) {
    const files = batch.flat();
    const samples = new Map<Entry | undefined, string>();
    const printed = overPaths(
      server,
      sampling(end),
      files.map(({ path }) => path),
      signal,
    );
    await eachRecord(printed, '\n', (sample) => samples.set(files[samples.size], sample));
    // A file that could not be read has shifted the rest, which are then left to the hash.
    narrowed.push(
      samples.size === files.length ? batch.flatMap((set) => split(set, (file) => samples.get(file))) : batch,
    );
  }
  return narrowed.flat();
}

export interface Duplicates {
  /** The most wasteful first. */
  sets: Entry[][];
  unread: number;
}

/** Empty files are no duplicates, and neither are hard links: of those, one name stands for all. */
export async function duplicatesAmong(server: Server, entries: Entry[], signal: AbortSignal): Promise<Duplicates> {
  const byIdentity = new Map<string, Entry>();
  for (const entry of entries) {
    const other = byIdentity.get(entry.identity);
    if (entry.type === 'file' && entry.size > 0 && !(other && other.path < entry.path))
      byIdentity.set(entry.identity, entry);
  }
  const bySize = split([...byIdentity.values()], ({ size }) => size);
  const suspects = await bySample(server, await bySample(server, bySize, 'head', signal), 'tail', signal);

  const known = knownHashes.get(server);
  const hashes = new Map(suspects.flat().map(({ path, version }) => [path, known?.get(version)]));
  const unknown = [...hashes].flatMap(([path, hash]) => (hash ? [] : [path]));
  await eachRecord(overPaths(server, HASHING, unknown, signal), '\0', (line) =>
    hashes.set(line.slice(line.indexOf('/')), line.slice(0, line.indexOf(' '))),
  );
  const hashed = suspects.flat().filter(({ path }) => hashes.get(path));
  knownHashes.set(server, new Map(hashed.map(({ path, version }) => [version, hashes.get(path) as string])));

  const waste = (set: Entry[]): number => sizeOf(set) * (set.length - 1);
  const sets = suspects
    .flatMap((set) => split(set, ({ path }) => hashes.get(path)))
    .map((set) => set.sort((a, b) => (a.path < b.path ? -1 : 1)))
    .sort((a, b) => waste(b) - waste(a) || (`${a[0]?.path}` < `${b[0]?.path}` ? -1 : 1));
  return { sets, unread: suspects.flat().length - hashed.length };
}
