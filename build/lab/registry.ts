import { spawn } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type Docker from 'dockerode';
import { freePort, stop, waitUntil } from '../setup/processes.ts';
import { BASE_IMAGE } from './engine.ts';

export const REGISTRY_LOGIN = { username: 'puller', password: 'pull-it-4711' };
const HTPASSWD = 'puller:$2y$04$xmqYa3JO2B9PSvzVbElJwukmyg.D5f8K/If8jH14djQH1/h4rW9BK';

export interface LabRegistry {
  /** With its port. */
  host: string;
  /** Builds an image that differs from every other, and leaves it in the registry alone. Returns its name. */
  publish(docker: Docker, image: string, changes?: string[]): Promise<string>;
  stop(): Promise<void>;
}

/** Debian's docker-registry, on a loopback port. */
export async function startRegistry(folder: string, { isPrivate = false } = {}): Promise<LabRegistry> {
  const own = mkdtempSync(join(folder, 'registry-'));
  const host = `127.0.0.1:${await freePort()}`;
  writeFileSync(join(own, 'htpasswd'), HTPASSWD);
  const auth = isPrivate ? { htpasswd: { realm: 'lab', path: join(own, 'htpasswd') } } : undefined;
  writeFileSync(
    join(own, 'config.yml'),
    JSON.stringify({ version: '0.1', storage: { filesystem: { rootdirectory: own } }, http: { addr: host }, auth }),
  );
  const server = spawn('docker-registry', ['serve', join(own, 'config.yml')], { stdio: 'ignore' });
  await waitUntil("the lab's registry", () => fetch(`http://${host}/v2/`));

  return {
    host,
    stop: () => stop(server),
    async publish(docker, image, changes = []) {
      const [repo, tag = 'latest'] = image.split(':');
      const name = `${host}/${repo}:${tag}`;
      const serve = `CMD ["sh", "-c", "trap 'exit 0' TERM; echo Version ${tag}; while :; do sleep 3600 & wait; done"]`;
      const draft = await docker.createContainer({
        Image: BASE_IMAGE,
        Cmd: ['true'],
        HostConfig: { NetworkMode: 'none' },
      });
      await draft.commit({
        repo: `${host}/${repo}`,
        tag,
        changes: [serve, `ENV BUILD=${crypto.randomUUID()}`, ...changes].join('\n'),
      });
      await draft.remove();
      const said = await text(
        await docker.getImage(name).push({ authconfig: { ...REGISTRY_LOGIN, serveraddress: host } }),
      );
      if (said.includes('"error"')) throw new Error(`${name} was not pushed: ${said}`);
      await docker.getImage(name).remove();
      return name;
    },
  };
}

export async function pull(docker: Docker, image: string): Promise<void> {
  await text(await docker.pull(image, { authconfig: REGISTRY_LOGIN }));
}
