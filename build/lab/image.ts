import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const BUSYBOX = '/bin/busybox';
const ELF_MACHINE_OFFSET = 18;
/** Motorola 88000: no computer in use runs it, and nothing emulates it. */
const FOREIGN_MACHINE = 5;

/** Writes a root file system of busybox alone, so that no image has to be pulled. Returns the archive's path. */
export function buildRootArchive(folder: string): string {
  const bin = join(folder, 'root', 'bin');
  mkdirSync(bin, { recursive: true });
  copyFileSync(BUSYBOX, join(bin, 'busybox'));
  const applets = execFileSync(BUSYBOX, ['--list'], { encoding: 'utf8' }).trim().split('\n');
  for (const applet of applets) if (applet !== 'busybox') symlinkSync('busybox', join(bin, applet));

  const foreign = readFileSync(BUSYBOX);
  foreign.writeUInt16LE(FOREIGN_MACHINE, ELF_MACHINE_OFFSET);
  writeFileSync(join(bin, 'foreign'), foreign, { mode: 0o755 });

  const archive = join(folder, 'root.tar');
  execFileSync('tar', ['-C', join(folder, 'root'), '-cf', archive, '.']);
  return archive;
}
