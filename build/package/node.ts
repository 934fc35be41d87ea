import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { hasMicromamba, micromamba } from '../setup/conda.mjs';
import { CONDA_NODE } from '../setup/node.mjs';

const INSTALLED_AT = '/opt/Steward/resources/node';

const needsSharedLibraries = Object.entries(process.config.variables).some(
  ([name, value]) => name.startsWith('node_shared') && String(value) === 'true',
);

function copyOwnNode(folder: string): void {
  cpSync(process.execPath, join(folder, 'bin', basename(process.execPath)));
  const license = ['.', '..'].map((step) => join(dirname(process.execPath), step, 'LICENSE')).find(existsSync);
  if (license) cpSync(license, join(folder, 'LICENSE'));
}

/** A fresh install, because conda writes the folder of an install into its libraries. */
function copyCondaNode(folder: string): void {
  const scratch = `${folder}-conda`;
  micromamba('create', '-y', '-q', '-p', scratch, '--relocate-prefix', INSTALLED_AT, CONDA_NODE);
  const node = join(scratch, 'bin', 'node');
  const libraries = [...execFileSync('ldd', [node], { encoding: 'utf8' }).matchAll(/=> (.+) \(/g)]
    .map(([, path = '']) => relative(scratch, path))
    .filter((path) => !path.startsWith('..'));
  for (const path of ['bin/node', ...libraries]) cpSync(realpathSync(join(scratch, path)), join(folder, path));

  const records = join(scratch, 'conda-meta');
  for (const file of readdirSync(records).filter((name) => name.endsWith('.json'))) {
    const { name, link }: { name: string; link: { source: string } } = JSON.parse(
      readFileSync(join(records, file), 'utf8'),
    );
    const licenses = [join(link.source, 'info', 'licenses'), join(link.source, 'share', 'licenses')].find(existsSync);
    if (licenses) cpSync(licenses, join(folder, 'licenses', name), { recursive: true });
  }
  rmSync(scratch, { recursive: true });
}

/** Puts a Node that runs on other computers at `folder`/bin: this one if it stands alone, or else conda-forge's. */
export function copyNode(folder: string): void {
  if (!needsSharedLibraries) copyOwnNode(folder);
  else if (process.platform === 'linux' && hasMicromamba()) copyCondaNode(folder);
  else
    throw new Error(
      `${process.execPath} needs libraries from this computer, so it cannot go into a package. ` +
        'Run this with an official build of Node 24.',
    );
}
