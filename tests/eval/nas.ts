import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { SAMBA_PASSWORD, startSamba } from '../../build/lab/samba.ts';
import { backUpEarlier, RESTIC_PASSWORD, restic, writeTree } from '../support/nas.ts';

/** A server's Places, its apps' data with their backups, and its Samba. */
export async function seedNas(server, { apps, places, backups, hasSamba }, site, steward) {
  const root = join(site.folder, 'files', 'scenario');
  rmSync(root, { recursive: true, force: true });
  site.folders = {};
  for (const [name, { access, files }] of Object.entries(places)) {
    site.folders[name] = writeTree(join(root, name), files);
    execFileSync('chmod', ['-R', 'a+rwX', site.folders[name]]);
    await steward.places.save({ name, server, path: site.folders[name], access });
  }
  const address = join(root, 'restic');
  if (backups) {
    restic(address, 'init');
    await steward.repositories.save({ name: `Backups of ${server}`, server, address }, { RESTIC_PASSWORD });
  }
  for (const name of Object.keys(apps).filter((app) => apps[app].hasVolume)) {
    site.folders[name] = await site.lab.volumeOf(name);
    for (const days of backups?.[name] ?? [])
      backUpEarlier(
        address,
        writeTree(site.folders[name], { state: String(days) }),
        days,
        await site.server.run('uname -n'),
      );
    writeTree(site.folders[name], { state: 'now' });
  }
  site.samba = hasSamba ? await startSamba(site.server) : undefined;
}

/** What is really there, of the files and shares that a turn expects something of. */
export async function lookAtNas({ files, samba }, sites) {
  const found = {};
  for (const path of Object.keys(files)) {
    const [name, ...rest] = path.split('/');
    const file = join(sites.find(({ folders }) => folders?.[name]).folders[name], ...rest);
    found[path] = existsSync(file) ? readFileSync(file, 'utf8') : null;
  }
  for (const login of Object.keys(samba))
    found[login] = await sites.find((site) => site.samba).samba.accessOf(...login.split('@'), SAMBA_PASSWORD);
  return found;
}
