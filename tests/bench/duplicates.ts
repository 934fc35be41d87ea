// find_duplicates against Debian's jdupes, each as a whole command, on files that are in the page cache.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { linkSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { isDeepStrictEqual, promisify } from 'node:util';
import { DEBIAN_PACKAGES, ensureDebianPackages } from '../../build/setup/debian.ts';
import { runCli } from '../support/cli.ts';
import { median } from './samples.ts';

const COUNTS = [25_000, 50_000, 100_000];
/** How large a file is, from a random number between 0 and 1. */
const MIXES = {
  'under 4 KB': (random) => 1 + Math.floor(random * 4096),
  '1 KB to 256 KB': (random) => Math.floor(1024 * 256 ** random),
};

const missing = await ensureDebianPackages(DEBIAN_PACKAGES.benchmarks);
if (missing) throw new Error(`The benchmark cannot start: ${missing}`);

const bytesFrom = (seed, length) => createHash('shake128', { outputLength: length }).update(String(seed)).digest();

/** Of twenty files, three are copies, one differs from another in its middle byte alone, and one is a hard link. */
function addFiles(root, from, to, sizeOf) {
  const pathOf = (at) => join(root, String(at % 317), `file ${at}`);
  const contentOf = (at) => bytesFrom(at, sizeOf(bytesFrom(`size ${at}`, 4).readUInt32LE() / 2 ** 32));
  for (let at = from; at < to; at++) {
    mkdirSync(join(root, String(at % 317)), { recursive: true });
    const kind = at % 20;
    if (kind === 19) linkSync(pathOf(at - 9), pathOf(at));
    else {
      const content = contentOf(kind < 15 ? at : at - kind + (kind % 2));
      if (kind === 18) content[content.length >> 1] ^= 1;
      writeFileSync(pathOf(at), content);
    }
  }
}

async function timed(work) {
  const began = performance.now();
  return { value: await work(), seconds: (performance.now() - began) / 1000 };
}

const inOrder = (sets) => sets.map((set) => set.toSorted().join('|')).sort();
const rows = [];
for (const [mix, sizeOf] of Object.entries(MIXES)) {
  const home = mkdtempSync(join(tmpdir(), 'steward-bench-'));
  const root = mkdtempSync(join(tmpdir(), 'steward-bench-'));
  try {
    await runCli(home, ['place', 'add', 'Files', root]);
    const steward = (more, ...flags) =>
      runCli(home, ['call', 'find_duplicates', JSON.stringify({ path: 'Files', ...more }), ...flags]);
    const jdupes = () => promisify(execFile)('jdupes', ['-rq', root], { maxBuffer: 2 ** 30 });
    for (const [at, count] of COUNTS.entries()) {
      addFiles(root, COUNTS[at - 1] ?? 0, count, sizeOf);
      // Else the first rounds would share the disk with the writing of these files.
      await promisify(execFile)('sync');
      const theirs = (await jdupes()).stdout
        .split('\n\n')
        .filter(Boolean)
        .map((set) =>
          set
            .trim()
            .split('\n')
            .map((path) => join('Files', relative(root, path))),
        );
      const listed = (await steward({ count }, '--json')).objects().at(-1).step.result.views[0].rows;
      const ours = [...Map.groupBy(listed, ([set]) => set).values()].map((set) => set.map(([, , path]) => path));
      const times = { steward: [], jdupes: [], start: [] };
      for (let round = 0; round < 5; round++) {
        times.steward.push((await timed(steward)).seconds);
        times.jdupes.push((await timed(jdupes)).seconds);
        times.start.push((await timed(() => runCli(home, ['places']))).seconds);
      }
      const [whole, rival, start] = Object.values(times).map(median);
      const rounded = (value) => Number(value.toFixed(2));
      rows.push({
        mix,
        files: count,
        sets: ours.length,
        same: isDeepStrictEqual(inOrder(ours), inOrder(theirs)),
        'steward, s': rounded(whole),
        'of which starting, s': rounded(start),
        'jdupes, s': rounded(rival),
        ratio: rounded(whole / rival),
        'less starting (≤ 2)': rounded((whole - start) / rival),
      });
    }
  } finally {
    for (const folder of [home, root]) rmSync(folder, { recursive: true });
  }
}
console.table(rows);
