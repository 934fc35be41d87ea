import { type Disk, fractionUsed, type Server, type Vitals } from '../../connections/server.ts';
import { formatBytes, formatDuration, formatPercent, plural } from '../../contract/format.ts';
import type { Finding, Gauge } from '../../contract/result.ts';

export type Vital = 'disks' | 'memory' | 'load';

const DISK_WARNING = 0.9;
const DISK_CRITICAL = 0.98;
const MEMORY_WARNING = 0.95;
const LOAD_PER_CORE_WARNING = 2;
const DISKS_IN_A_SENTENCE = 3;

const memoryUsed = ({ memory }: Vitals): number => 1 - memory.available / memory.total;

const describeDisk = (disk: Disk): string =>
  `The disk ${disk.mount} has ${formatBytes(disk.free)} free of ${formatBytes(disk.total)} (${formatPercent(fractionUsed(disk))} used).`;

export const describeDisks = ({ disks }: Vitals): string =>
  disks
    .toSorted((a, b) => fractionUsed(b) - fractionUsed(a))
    .slice(0, DISKS_IN_A_SENTENCE)
    .map(describeDisk)
    .join(' ');

export const describeMemory = (vitals: Vitals): string =>
  `${formatBytes(vitals.memory.available)} of ${formatBytes(vitals.memory.total)} of memory is free (${formatPercent(memoryUsed(vitals))} used).`;

export function describeLoad({ load, cores, uptimeSeconds }: Vitals): string {
  const uptime = `The server has been up for ${formatDuration(uptimeSeconds * 1000)}.`;
  return load === undefined
    ? `This system has no load average. ${uptime}`
    : `The load is ${load.toFixed(1)} on ${plural(cores, 'core')}. ${uptime}`;
}

const chosen = <Item>(byVital: Record<Vital, Item[]>, only?: Vital): Item[] =>
  only ? byVital[only] : Object.values(byVital).flat();

export function vitalsGauges(vitals: Vitals, only?: Vital): Gauge[] {
  const { load, cores, memory, disks } = vitals;
  const room = (free: number, total: number): string => `${formatBytes(free)} free of ${formatBytes(total)}`;
  return chosen(
    {
      load:
        load === undefined
          ? []
          : [{ label: 'Load', fraction: load / cores, detail: `${load.toFixed(1)} on ${plural(cores, 'core')}` }],
      memory: [{ label: 'Memory', fraction: memoryUsed(vitals), detail: room(memory.available, memory.total) }],
      disks: disks.map((disk) => ({
        label: `Disk ${disk.mount}`,
        fraction: fractionUsed(disk),
        detail: room(disk.free, disk.total),
      })),
    },
    only,
  );
}

export function vitalsFindings(server: Server, vitals: Vitals, only?: Vital): Finding[] {
  const warning = (cause: string, kind: string, id: string, summary: string, evidence: string): Finding => ({
    cause,
    severity: 'warning',
    target: { connection: server.name, kind, id },
    summary,
    evidence: [evidence],
  });
  const nearlyFull = (disk: Disk): Finding => ({
    ...warning(
      'disk_nearly_full',
      'disk',
      disk.mount,
      `The disk ${disk.mount} is ${formatPercent(fractionUsed(disk))} full.`,
      describeDisk(disk),
    ),
    severity: fractionUsed(disk) >= DISK_CRITICAL ? 'critical' : 'warning',
    advice: 'Free some space before apps fail to write.',
  });
  const isShortOfMemory = memoryUsed(vitals) >= MEMORY_WARNING;
  const isOverloaded = (vitals.load ?? 0) / vitals.cores >= LOAD_PER_CORE_WARNING;
  return chosen(
    {
      disks: vitals.disks.filter((disk) => fractionUsed(disk) >= DISK_WARNING).map(nearlyFull),
      memory: isShortOfMemory
        ? [warning('low_memory', 'server', 'memory', 'The server is almost out of memory.', describeMemory(vitals))]
        : [],
      load: isOverloaded
        ? [
            warning(
              'high_load',
              'server',
              'load',
              'The server has more work than it can keep up with.',
              describeLoad(vitals),
            ),
          ]
        : [],
    },
    only,
  );
}
