import { pathsIn } from './cause.ts';

// What programs write when a fault strikes.

export const OUT_OF_MEMORY = /out of memory|OutOfMemory|cannot allocate memory|\bMemoryError/i;
export const DISK_FULL =
  /no space left on device|ENOSPC|disk (?:is )?full|disk quota exceeded|not enough (?:free )?(?:disk )?space/i;
export const CANNOT_CONNECT =
  /refused|unreachable|timed? ?out|(?:can'?t|cannot|could not|unable to|failed to) (?:connect|reach|resolve|translate)|bad address|ENOTFOUND|EAI_AGAIN|no such host/i;
export const WRONG_ARCHITECTURE = /exec format error|platform .* does not match/i;
export const PORT_TAKEN =
  /address (?:already )?in use|port is already allocated|EADDRINUSE|port \d+ is (?:already )?in use/i;
export const PERMISSION_DENIED =
  /permission denied|EACCES|access to the path .* is denied|read-only file system|operation not permitted/i;
export const NOT_THERE =
  /no such file or directory|does not exist|doesn't exist|nonexistent directory|ENOENT|not mounted|(?:directory|folder|path|file) .*(?:not found|is missing)/i;

interface LoggedCause {
  cause: string;
  because: string;
  advice: string;
}

const SIGNS: [RegExp, (path?: string) => LoggedCause][] = [
  [OUT_OF_MEMORY, () => ({ cause: 'out_of_memory', because: 'it ran out of memory', advice: 'Give it more memory.' })],
  [
    DISK_FULL,
    () => ({ cause: 'disk_full', because: 'the disk that it writes to is full', advice: 'Free some space there.' }),
  ],
  [
    WRONG_ARCHITECTURE,
    () => ({
      cause: 'wrong_architecture',
      because: 'its program was built for another processor architecture',
      advice: "Use an image that is built for this server's architecture.",
    }),
  ],
  [
    PORT_TAKEN,
    () => ({
      cause: 'port_taken',
      because: 'its port is already in use',
      advice: 'Give it another port, or stop whatever holds this one.',
    }),
  ],
  [
    PERMISSION_DENIED,
    (path = 'something that it needs') => ({
      cause: 'permission_denied',
      because: `it has no permission to use ${path}`,
      advice: `Give the app's user access to ${path}.`,
    }),
  ],
  [
    NOT_THERE,
    (path = 'something that it needs') => ({
      cause: 'missing_mount',
      because: `${path} is missing`,
      advice: 'Check its volumes, and that their disks are mounted.',
    }),
  ],
  [
    CANNOT_CONNECT,
    () => ({
      cause: 'dependency_down',
      because: 'it cannot reach something that it depends on',
      advice: 'Get that running first.',
    }),
  ],
];

/** For an app of which there is nothing but a log. The newest line that bears a sign decides. */
export function causeInLog(newestFirst: string[]): (LoggedCause & { line: string }) | undefined {
  const lines = newestFirst.map((whole) => whole.slice(0, 500));
  for (const line of lines) {
    const found = SIGNS.find(([sign]) => sign.test(line));
    if (!found) continue;
    const [sign, causeFor] = found;
    // A stack trace may name the path some lines before its last word.
    const [path] = lines.filter((each) => sign.test(each)).flatMap((each) => pathsIn(each).slice(-1));
    return { ...causeFor(path), line };
  }
  return undefined;
}
