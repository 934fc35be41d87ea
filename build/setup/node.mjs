// Plain JavaScript, like all that it imports, so that an old Node can run it.
import { spawn } from 'node:child_process';
import { condaProgram, hasMicromamba } from './conda.mjs';

export const CONDA_NODE = 'nodejs=24';

/** A Node that can run TypeScript: this one, or else conda-forge's. Exits if there is none to be had. */
export function recentNode() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major >= 24 || (major === 22 && minor >= 19)) return process.execPath;
  if (hasMicromamba()) return condaProgram('node', CONDA_NODE);
  console.error(
    `Steward needs Node 22.19 or later, and this is ${process.version}. Install a newer Node, ` +
      'or install micromamba and Steward will fetch its own.',
  );
  process.exit(1);
}

/**
 * Runs a program in this one's place.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 */
export function handOver(program, args, env) {
  const child = spawn(program, args, { stdio: 'inherit', env });
  // A terminal sends Ctrl+C to the child itself, which decides what it means.
  process.on('SIGINT', () => {});
  process.on('SIGTERM', () => child.kill('SIGTERM'));
  child.on('exit', (code) => process.exit(code ?? 1));
}
