import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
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

/** The same Electron that the tests run on, which also spares a second download. */
async function electronOptions(): Promise<string[]> {
  const binary = await ensureElectron();
  const official = join(root, 'node_modules', 'electron', 'dist');
  const folder = binary.startsWith(official) ? official : dirname(binary);
  const version = readFileSync(join(folder, 'version'), 'utf8').trim().replace(/^v/, '');
  return [`--config.electronDist=${folder}`, `--config.electronVersion=${version}`];
}

/** `npm run package`: the unpacked app and, on Debian, a deb. With `--installers`, all of this platform's installers. */
export async function makePackages(args: string[]): Promise<number> {
  const unknown = args.find((arg) => arg !== ALL);
  if (unknown) throw new Error(`There is no option "${unknown}". The only one is ${ALL}.`);
  const wantsInstallers = args.includes(ALL);

  await ensurePackages(BUILDER);
  const electron = await electronOptions();
  rmSync(RELEASE, { recursive: true, force: true });
  await stage();
  const status = await run(process.execPath, [
    join(BUILDER, 'node_modules', 'electron-builder', 'cli.js'),
    `--config=${CONFIG}`,
    '--publish=never',
    ...electron,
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
