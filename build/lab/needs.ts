import { DEBIAN_PACKAGES, ensureDebianPackages, isRoot } from '../setup/debian.ts';

/** Installs what the lab needs where it may. Otherwise says what is missing. */
export async function needsOfLab(): Promise<string | undefined> {
  const install = await ensureDebianPackages(DEBIAN_PACKAGES.lab);
  if (isRoot) return install;
  return `it starts a private Docker engine, which takes root on Linux${install ? `; ${install}` : '.'}`;
}
