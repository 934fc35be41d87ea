import { readFile, statfs } from 'node:fs/promises';
import { availableParallelism, freemem, loadavg, totalmem, uptime } from 'node:os';
import type { Network } from '../../host/network.ts';
import { untilAborted } from '../../support/abort.ts';
import { errorCode } from '../../support/errors.ts';
import type { Disk, DockerEndpoint, Server, Vitals } from '../server.ts';
import { connectToLocalDocker } from './local-docker.ts';
import { diskMounts, macAvailableMemory, macMounts } from './system-formats.ts';

export const THIS_COMPUTER = 'local';

/** A network share that has gone away never answers. */
const DISK_PATIENCE_MS = 2000;

export class ThisComputer implements Server {
  readonly name = THIS_COMPUTER;
  readonly #network: Network;

  constructor(network: Network) {
    this.#network = network;
  }

  docker(): Promise<DockerEndpoint> {
    return connectToLocalDocker(this.#network);
  }

  async vitals(): Promise<Vitals> {
    const disks = await Promise.all((await mountPoints()).map((mount) => this.diskOf(mount)));
    const available = process.platform === 'darwin' ? await macAvailableMemory() : freemem();
    return {
      cores: availableParallelism(),
      load: process.platform === 'win32' ? undefined : loadavg()[1],
      memory: { total: totalmem(), available },
      uptimeSeconds: uptime(),
      disks: disks.filter((disk) => typeof disk === 'object'),
    };
  }

  async diskOf(path: string): Promise<Disk | 'missing' | undefined> {
    try {
      const { bsize, blocks, bfree, bavail } = await untilAborted(statfs(path), AbortSignal.timeout(DISK_PATIENCE_MS));
      return blocks
        ? { mount: path, total: blocks * bsize, used: (blocks - bfree) * bsize, free: bavail * bsize }
        : undefined;
    } catch (error) {
      return errorCode(error) === 'ENOENT' ? 'missing' : undefined;
    }
  }
}

async function mountPoints(): Promise<string[]> {
  if (process.platform === 'win32') return [...'CDEFGHIJKLMNOPQRSTUVWXYZ'].map((letter) => `${letter}:\\`);
  if (process.platform === 'darwin') return macMounts();
  return diskMounts(await readFile('/proc/mounts', 'utf8'));
}
