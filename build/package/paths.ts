import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { root } from '../setup/processes.ts';

export const CONFIG = join(root, 'build', 'package', 'electron-builder.yml');
export const STAGE = join(root, 'dist', 'package');
export const RELEASE = join(root, 'dist', 'release');

export const DEBIAN_ARCH = process.arch === 'x64' ? 'amd64' : process.arch;
export const UNPACKED = join(RELEASE, process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`);
export const DEB = join(RELEASE, `${manifest.name}-${manifest.version}-${DEBIAN_ARCH}.deb`);
