// The entry of every npm script. It is plain JavaScript so that an old Node can run it; its one job
// is to find a Node that can run TypeScript and hand over to tasks.ts.
import { spawn } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { condaProgram, hasMicromamba } from './setup/conda.mjs';

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
const systemNodeWillDo = major >= 24 || (major === 22 && minor >= 19);

if (!systemNodeWillDo && !hasMicromamba()) {
  console.error(
    `Steward needs Node 22.19 or later, and this is ${process.version}. Install a newer Node, ` +
      'or install micromamba and Steward will fetch its own.',
  );
  process.exit(1);
}

const node = systemNodeWillDo ? process.execPath : condaProgram('node', 'nodejs=24');
const tasks = join(dirname(fileURLToPath(import.meta.url)), 'tasks.ts');
const child = spawn(node, [tasks, ...process.argv.slice(2)], {
  stdio: 'inherit',
  env: {
    ...process.env,
    PATH: dirname(node) + delimiter + process.env.PATH,
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --disable-warning=ExperimentalWarning`.trim(),
  },
});
// A terminal sends Ctrl+C to the child itself, which decides what it means.
process.on('SIGINT', () => {});
process.on('SIGTERM', () => child.kill('SIGTERM'));
child.on('exit', (code) => process.exit(code ?? 1));
