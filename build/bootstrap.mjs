// The entry of every npm script. It is plain JavaScript so that an old Node can run it; its one job
// is to find a Node that can run TypeScript and hand over to tasks.ts.
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { handOver, recentNode } from './setup/node.mjs';

const node = recentNode();
const tasks = join(dirname(fileURLToPath(import.meta.url)), 'tasks.ts');
handOver(node, [tasks, ...process.argv.slice(2)], {
  ...process.env,
  PATH: dirname(node) + delimiter + process.env.PATH,
  NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --disable-warning=ExperimentalWarning`.trim(),
});
