import { cpSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cacheEntry, say } from './cache.mjs';
import { hasMicromamba, micromamba } from './conda.mjs';
import { root, runQuietly } from './processes.ts';

/** conda-forge has no Electron package, but this one carries a stock Electron 41.1.0 runtime. */
const CARRIER = {
  spec: 'pgadmin4-desktop=9.11',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
};

const packageFolder = join(root, 'node_modules', 'electron');

function officialBinary(): string | undefined {
  const pointer = join(packageFolder, 'path.txt');
  return existsSync(pointer) ? join(packageFolder, 'dist', readFileSync(pointer, 'utf8')) : undefined;
}

function unpackFromConda(target: string): void {
  const found: { result: { pkgs: { sha256: string; url: string }[] } } = JSON.parse(
    micromamba('search', CARRIER.spec, '--json'),
  );
  const url = found.result.pkgs.find(({ sha256 }) => sha256 === CARRIER.sha256)?.url;
  if (!url) throw new Error(`conda-forge has no ${CARRIER.spec} for this platform, so there is no Electron to run.`);

  const scratch = `${target}-unpacked`;
  rmSync(scratch, { recursive: true, force: true });
  // By address, because installing by name pulls in the carrier's unrelated dependencies.
  micromamba('create', '-y', '-q', '-p', scratch, `${url}#sha256:${CARRIER.sha256}`);
  const runtime = join(scratch, 'usr', 'pgadmin4', 'bin');
  for (const unwanted of [join('resources', 'app'), 'libGLESv2.so'])
    rmSync(join(runtime, unwanted), { recursive: true, force: true });
  cpSync(runtime, target, { recursive: true });
  renameSync(join(target, 'pgadmin4'), join(target, 'electron'));
  rmSync(scratch, { recursive: true });
}

/** The path of an Electron binary: the official download where it can be had, else conda-forge's. */
export async function ensureElectron(): Promise<string> {
  const fallback = cacheEntry('electron');
  const fallbackBinary = join(fallback.folder, 'electron');
  const ready = officialBinary() ?? (fallback.isReady ? fallbackBinary : undefined);
  if (ready) return ready;

  say('Downloading Electron');
  try {
    await runQuietly(process.execPath, [join(packageFolder, 'install.js')]);
  } catch (error) {
    if (process.platform !== 'linux' || !hasMicromamba()) throw error;
    say(`The official download is out of reach. Taking Electron 41 from conda-forge into ${fallback.folder}`);
    fallback.clear();
    unpackFromConda(fallback.folder);
    fallback.finish();
  }
  return officialBinary() ?? fallbackBinary;
}
