import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { copyNode } from '../../build/package/node.ts';
import { condaProgram } from '../../build/setup/conda.mjs';
import { root } from '../../build/setup/processes.ts';
import manifest from '../../package.json' with { type: 'json' };
import { test as base, expect } from './fixtures.ts';
import { runProgram } from './user.ts';

/** What is committed, as anyone who installs from a git URL gets it. */
const GIT_URL = `git+file://${root}`;

const oldNode = () => condaProgram('node', 'nodejs=20');
const pathWith = (node) => dirname(node) + delimiter + process.env.PATH;

/** As root, who may have the only settings that reach a registry. The user can then read the install, and no more. */
async function npm(args, cwd, node = process.execPath) {
  const outside = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_.*prefix)/.test(name),
  );
  const env = { ...Object.fromEntries(outside), NODE_OPTIONS: '', PATH: pathWith(node) };
  const { status, stdout, stderr } = await runProgram('npm', args, { cwd, env });
  expect(status, stderr).toBe(0);
  return stdout;
}

const test = base.extend({
  /** An environment with a recent Node: the one that runs these tests may lie where the user cannot read it. */
  withNode: [
    ({ account }, use) => {
      copyNode(join(account.folder, 'node'));
      return use({ PATH: `${account.folder}/node/bin:/usr/bin:/bin` });
    },
    { scope: 'worker' },
  ],

  async prefix({ user }, use) {
    const prefix = join(user.folder, 'npm');
    mkdirSync(prefix);
    await use(prefix);
    rmSync(prefix, { recursive: true });
  },
});

test('from npm pack, globally', async ({ prefix, withNode, expectMainJob }) => {
  const [{ filename }] = JSON.parse(await npm(['pack', '--json', '--pack-destination', prefix], root));
  await npm(['install', '--global', '--prefix', prefix, join(prefix, filename)], prefix);
  await expectMainJob(join(prefix, 'bin', 'steward'), withNode);
});

test('from a git URL, into a project', async ({ prefix, withNode, expectMainJob }) => {
  writeFileSync(join(prefix, 'package.json'), '{}');
  await npm(['install', GIT_URL], prefix);
  await expectMainJob(join(prefix, 'node_modules', '.bin', 'steward'), withNode);
});

test('from a git URL, globally, by Node 20 and its npm', async ({ prefix, user, withNode, expectMainJob }) => {
  await npm(['install', '--global', '--prefix', prefix, GIT_URL], prefix, oldNode());
  const steward = join(prefix, 'bin', 'steward');
  await expectMainJob(steward, withNode);

  const version = (PATH) => runProgram(steward, ['--version'], { cwd: user.home, env: { ...process.env, PATH } });
  expect(await version(pathWith(oldNode()))).toMatchObject({ status: 0, stdout: `${manifest.version}\n` });
  const withoutMicromamba = mkdtempSync(join(prefix, 'path-'));
  symlinkSync(oldNode(), join(withoutMicromamba, 'node'));
  expect(await version(withoutMicromamba)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('needs Node 22.19 or later, and this is v20'),
  });
});
