// Faults that strike an app which is set up correctly.
import { fractionUsed } from '../../../connections/server.ts';
import { formatBytes, formatList, plural } from '../../../contract/format.ts';
import { actionFix, type Check, mountIn, pathsIn, said } from './cause.ts';
import type { MountEvidence } from './evidence.ts';
import { CANNOT_CONNECT, DISK_FULL, OUT_OF_MEMORY } from './log-signs.ts';

const MEGABYTE = 1024 ** 2;

export const outOfMemory: Check = (evidence) => {
  const { app, container, wasKilledForMemory } = evidence;
  const line = said(evidence, OUT_OF_MEMORY);
  if (!wasKilledForMemory && !line) return undefined;
  const limit = container.HostConfig.Memory;
  const megabytes = Math.ceil(((limit ?? 0) * 2) / MEGABYTE);
  return {
    cause: 'out_of_memory',
    because: `it ran out of memory${limit ? ` at its limit of ${formatBytes(limit)}` : ''}`,
    evidence: [
      wasKilledForMemory ? 'It was killed, as the kernel does to an app that uses too much memory (OOM)' : undefined,
      line,
    ],
    advice: limit ? 'Raise its memory limit.' : 'Free some memory on the server, or have the app use less.',
    fix: limit
      ? {
          label: `Raise the memory limit of ${app.name} to ${formatBytes(megabytes * MEGABYTE)}`,
          tool: 'set_memory_limit',
          args: { name: app.name, megabytes, server: app.site.server.name },
        }
      : undefined,
  };
};

const isFull = ({ disk, isWritable }: MountEvidence): boolean =>
  isWritable && typeof disk === 'object' && fractionUsed(disk) > 0.995 && disk.free < 16 * MEGABYTE;

export const diskFull: Check = (evidence) => {
  const line = said(evidence, DISK_FULL);
  const mount = (line ? mountIn(line, evidence.mounts) : undefined) ?? evidence.mounts.find(isFull);
  if (!line && !mount) return undefined;
  const disk = typeof mount?.disk === 'object' ? mount.disk : undefined;
  const path = mount?.destination ?? pathsIn(line ?? '').at(-1);
  return {
    cause: 'disk_full',
    because: `the disk${path ? ` that holds ${path}` : ' that it writes to'} is full`,
    evidence: [disk && `${disk.mount} has ${formatBytes(disk.free)} free of ${formatBytes(disk.total)}`, line],
    advice: 'Free some space there, then start it again.',
  };
};

export const dependencyDown: Check = (evidence) => {
  const complaint = said(evidence, CANNOT_CONNECT);
  const words = complaint?.split(/[^\w-]+/) ?? [];
  const named = evidence.neighbours.filter(({ name }) => words.includes(name));
  const isDown = ({ state }: { state: string }): boolean => state !== 'running';
  // An app that is running and says nothing may well do without the other.
  const declared = evidence.condition === 'up' && !complaint ? [] : evidence.dependencies.filter(isDown);
  const down = declared.length ? declared : named.filter(isDown);
  const [first] = down;
  if (!first) return undefined;
  return {
    cause: 'dependency_down',
    because: `it depends on ${formatList(down.map(({ name }) => name))}, which ${down.length === 1 ? 'is' : 'are'} not running`,
    evidence: [...down.map(({ name, status }) => `${name}: ${status}`), complaint],
    advice: `Get ${first.name} running first.`,
    // A log may point at a neighbour, but only the app's own configuration can choose what gets started.
    fix: declared.length && first.state !== 'restarting' ? actionFix(first, 'start') : undefined,
  };
};

/** It gave up while something that it needs was away, and nothing has started it since. */
export const dependencyWasDown: Check = (evidence) => {
  const { app, condition, dependencies } = evidence;
  const complaint = said(evidence, CANNOT_CONNECT);
  if (!complaint || dependencies.length === 0 || condition === 'unhealthy') return undefined;
  const names = formatList(
    dependencies.map(({ name }) => name),
    { or: true },
  );
  return {
    cause: 'dependency_unreached',
    because: `it could not reach ${names}, which is running now`,
    evidence: [complaint],
    advice: `Start ${app.name} again.`,
    fix: actionFix(app, condition === 'down' ? 'start' : 'restart'),
  };
};

export const failingHealthCheck: Check = ({ app, container, condition }) => {
  const health = container.State.Health;
  if (condition !== 'unhealthy' || !health) return undefined;
  const output = health.Log.at(-1)?.Output.trim();
  return {
    cause: 'unhealthy',
    because: 'its health check keeps failing',
    evidence: [`${plural(health.FailingStreak, 'check')} in a row failed`, output && `The last check said: ${output}`],
    advice: 'A restart often clears this.',
    fix: actionFix(app, 'restart'),
  };
};
