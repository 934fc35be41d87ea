import { spawn, spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import Docker from 'dockerode';
import { stop, waitUntil } from '../setup/processes.ts';
import { buildRootArchive } from './image.ts';

export const BASE_IMAGE = 'lab/base';

export interface LabEngine {
  folder: string;
  /** For DOCKER_HOST. */
  address: string;
  stop(): Promise<void>;
}

/** A Docker engine of its own, with no bridge and no firewall rules, that leaves nothing behind. It needs root. */
export async function startEngine(): Promise<LabEngine> {
  // Not the user's temporary folder: a socket's path has to be short.
  const folder = mkdtempSync('/tmp/steward-lab-');
  chmodSync(folder, 0o755);
  const socketPath = join(folder, 'docker.sock');
  const config = {
    hosts: [`unix://${socketPath}`],
    'data-root': join(folder, 'data'),
    'exec-root': join(folder, 'exec'),
    pidfile: join(folder, 'pid'),
    'containerd-namespace': folder.replace(/\W/g, ''),
    bridge: 'none',
    iptables: false,
    'ip-forward': false,
    'ip-masq': false,
  };
  writeFileSync(join(folder, 'daemon.json'), JSON.stringify(config));
  // Detached, so that Ctrl+C leaves it up for `stop` to empty.
  const daemon = spawn('dockerd', ['--config-file', join(folder, 'daemon.json')], { stdio: 'ignore', detached: true });
  const docker = new Docker({ socketPath, host: undefined });
  await waitUntil("the lab's Docker engine", () => docker.ping());
  await text(await docker.importImage(buildRootArchive(folder), { repo: BASE_IMAGE }));

  return {
    folder,
    address: `unix://${socketPath}`,
    async stop() {
      await Promise.allSettled(
        (await docker.listContainers({ all: true })).map(({ Id }) => docker.getContainer(Id).remove({ force: true })),
      );
      await stop(daemon);
      const mounts = readFileSync('/proc/mounts', 'utf8')
        .split('\n')
        .map((line) => line.split(' ')[1] ?? '');
      for (const mount of mounts.reverse()) if (mount.startsWith(`${folder}/`)) spawnSync('umount', [mount]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
