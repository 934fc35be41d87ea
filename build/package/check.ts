import { existsSync } from 'node:fs';
import { needsOfDesktop, needsOfLab } from '../lab/needs.ts';
import { DEBIAN_PACKAGES, ensureDebianPackages } from '../setup/debian.ts';
import { prepareModel } from '../setup/model.ts';
import { runPackage } from '../setup/processes.ts';
import { DEB } from './paths.ts';

/** `npm run package:check [FILTER]`: installs the deb and the command line, and uses each as an ordinary user. */
export async function checkPackages(filters: string[]): Promise<number> {
  if (!existsSync(DEB)) throw new Error(`There is no ${DEB}. Make it with "npm run package", on Debian or Ubuntu.`);
  const missing =
    (await needsOfLab()) ?? (await needsOfDesktop()) ?? (await ensureDebianPackages(DEBIAN_PACKAGES.packages));
  if (missing) throw new Error(`The packages cannot be checked: ${missing}`);
  await prepareModel();
  return runPackage('@playwright/test', 'playwright', ['test', '--config=tests/package', ...filters]);
}
