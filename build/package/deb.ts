import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { root, runQuietly } from '../setup/processes.ts';
import { CONFIG, DEB, DEBIAN_ARCH, STAGE, UNPACKED } from './paths.ts';

interface Config {
  productName: string;
  linux: { executableName: string; category: string; maintainer: string; synopsis: string };
  deb: { packageCategory: string; afterInstall: string; afterRemove: string; depends: string[]; recommends: string[] };
}

const TREE = join(STAGE, 'deb');

function write(path: string, lines: string[]): void {
  mkdirSync(dirname(join(TREE, path)), { recursive: true });
  writeFileSync(join(TREE, path), `${lines.join('\n')}\n`);
}

/** Makes the deb that electron-builder.yml describes from the unpacked app, with nothing to download. */
export async function makeDeb(): Promise<void> {
  const { productName, linux, deb }: Config = parse(readFileSync(CONFIG, 'utf8'));
  const { executableName } = linux;
  cpSync(UNPACKED, join(TREE, 'opt', productName), { recursive: true, verbatimSymlinks: true });
  for (const [from, to] of Object.entries({
    'assets/icons/app.png': `usr/share/icons/hicolor/512x512/apps/${executableName}.png`,
    'assets/icons/app.svg': `usr/share/icons/hicolor/scalable/apps/${executableName}.svg`,
    [deb.afterInstall]: 'DEBIAN/postinst',
    [deb.afterRemove]: 'DEBIAN/postrm',
  }))
    cpSync(join(root, from), join(TREE, to));
  write(`usr/share/applications/${executableName}.desktop`, [
    '[Desktop Entry]',
    'Type=Application',
    `Name=${productName}`,
    `Comment=${linux.synopsis}`,
    `Exec=/opt/${productName}/${executableName}`,
    `Icon=${executableName}`,
    `StartupWMClass=${executableName}`,
    `Categories=${linux.category};`,
  ]);
  write('DEBIAN/control', [
    `Package: ${manifest.name}`,
    `Version: ${manifest.version}`,
    `Architecture: ${DEBIAN_ARCH}`,
    `Maintainer: ${linux.maintainer}`,
    `Installed-Size: ${Number.parseInt(execFileSync('du', ['-sk', TREE], { encoding: 'utf8' }), 10)}`,
    `Depends: ${deb.depends.join(', ')}`,
    `Recommends: ${deb.recommends.join(', ')}`,
    `Section: ${deb.packageCategory}`,
    'Priority: optional',
    `Description: ${linux.synopsis}`,
    ` ${manifest.description}`,
  ]);
  // Whatever the builder's umask, everyone may read it and only root may write.
  await runQuietly('chmod', ['-R', 'u=rwX,go=rX', TREE]);
  await runQuietly('dpkg-deb', ['--root-owner-group', '-Zzstd', '-z9', '--build', TREE, DEB]);
  rmSync(TREE, { recursive: true });
}
