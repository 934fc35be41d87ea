import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, copyFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { prepareModel } from '../../build/setup/model.ts';

export async function runProgram(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, status };
}

/** A throwaway account, whose one privilege is the lab's Docker socket. It inherits none of root's environment. */
export async function addUser(engine) {
  const folder = mkdtempSync('/tmp/steward-user-');
  chmodSync(folder, 0o755);
  const name = basename(folder).toLowerCase();
  const home = join(folder, 'home');
  execFileSync('useradd', ['--user-group', '--no-create-home', '--home-dir', home, name]);
  const [uid, gid] = ['-u', '-g'].map((option) => Number(execFileSync('id', [option, name])));
  mkdirSync(home);
  chownSync(home, uid, gid);
  chownSync(new URL(engine.address).pathname, 0, gid);
  const model = join(folder, basename(await prepareModel()));
  copyFileSync(await prepareModel(), model);
  chmodSync(model, 0o644);

  const options = (env = {}) => ({
    uid,
    gid,
    cwd: home,
    env: { PATH: '/usr/bin:/bin', HOME: home, USER: name, DOCKER_HOST: engine.address, ...env },
  });
  return {
    name,
    ids: { uid, gid },
    /** Root's, and open to the user for reading, as /usr/local is. */
    folder,
    home,
    model,
    options,
    run: (program, args, env) => runProgram(program, args, options(env)),
    stop() {
      execFileSync('userdel', ['--force', name], { stdio: 'ignore' });
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
