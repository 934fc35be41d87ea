import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { cacheEntry, say } from './cache.mjs';
import { runQuietly } from './processes.ts';

const PACKAGES = ['openssh-server', 'sudo', 'iproute2', 'procps', 'dnsmasq-base', 'restic', 'samba', 'smbclient'];
const LEFT_OUT = ['doc', 'locale', 'man'].map((folder) => `--dpkgopt=path-exclude=/usr/share/${folder}/*`);

/** The root file system of a small Debian server, as an archive. Built once, from Debian's packages. */
export async function ensureServerArchive(): Promise<string> {
  const entry = cacheEntry(`server-${PACKAGES.join('-')}`);
  const archive = join(entry.folder, 'server.tar');
  if (entry.isReady) return archive;
  say(`Building the lab's server in ${entry.folder}`);
  entry.clear();
  mkdirSync(entry.folder);
  await runQuietly('mmdebstrap', [
    '--variant=apt',
    `--include=${PACKAGES.join(',')}`,
    ...LEFT_OUT,
    'bookworm',
    archive,
  ]);
  entry.finish();
  return archive;
}
