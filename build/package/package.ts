import { cpSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { say } from '../setup/cache.mjs';
import { isDebian } from '../setup/debian.ts';
import { ensureElectron } from '../setup/electron.ts';
import { ensurePackages } from '../setup/packages.ts';
import { root, run } from '../setup/processes.ts';
import { makeDeb } from './deb.ts';
import { CONFIG, RELEASE, STAGE } from './paths.ts';
import { stage } from './stage.ts';

const BUILDER = join(import.meta.dirname, 'builder');
const ALL = '--installers';

/** conda-forge's graphics loaders name the build cache, and the default app is for running with no app at all. */
const UNWANTED = /^(lib(EGL|GLESv2|vulkan)\.so.*|default_app\.asar)$/;

/** electron-builder downloads the official Electron itself. Where that is out of reach, it is handed conda-forge's. */
async function electronOptions(): Promise<string[]> {
  const binary = await ensureElectron();
  if (binary.startsWith(join(root, 'node_modules'))) return [];
  const folder = join(STAGE, 'electron');
  cpSync(dirname(binary), folder, { recursive: true, filter: (path) => !UNWANTED.test(basename(path)) });
  const version = readFileSync(join(folder, 'version'), 'utf8').trim();
  return [`--config.electronDist=${folder}`, `--config.electronVersion=${version}`];
}

/** `npm run package`: the unpacked app and, on Debian, a deb. With `--installers`, all of this platform's installers. */
export async function makePackages(args: string[]): Promise<number> {
  const unknown = args.find((arg) => arg !== ALL);
  if (unknown) throw new Error(`There is no option "${unknown}". The only one is ${ALL}.`);
  const wantsInstallers = args.includes(ALL);

  await ensurePackages(BUILDER);
  rmSync(RELEASE, { recursive: true, force: true });
  await stage();
  const status = await run(process.execPath, [
    join(BUILDER, 'node_modules', 'electron-builder', 'cli.js'),
    `--config=${CONFIG}`,
    '--publish=never',
    ...(await electronOptions()),
    ...(wantsInstallers ? [] : ['--dir']),
  ]);
  if (status !== 0) {
    if (wantsInstallers) say(`Installers need tools from GitHub. Where it is out of reach, leave out ${ALL}.`);
    return status;
  }
  if (!wantsInstallers && isDebian) await makeDeb();
  rmSync(STAGE, { recursive: true });
  say(`The packages are in ${RELEASE}`);
  return 0;
}
