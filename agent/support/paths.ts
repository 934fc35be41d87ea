import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** A path as a person typed or pasted it: with `~`, quotes or stray spaces. */
export function typedPath(path: string, base = process.cwd()): string {
  const bare = path.trim().replace(/^(["'])(.*)\1$/, '$2');
  return resolve(base, bare.replace(/^~(?=$|[\\/])/, homedir));
}
