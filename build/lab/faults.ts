import type Docker from 'dockerode';

/** Where a fault gets what it needs from the lab. */
export interface Fixtures {
  /** A loopback port that something else is listening on. */
  takenPort: number;
  /** A folder that only root may write to. */
  rootFolder: string;
  dependency?: { name: string; port: number };
}

export interface Seed {
  /** Runs before the app settles down to serve. If it fails, the app exits. */
  startUp?: string;
  options?: Docker.ContainerCreateOptions;
  /** What is done to it once it has started. */
  afterwards?: 'stop' | 'pause';
  /** The state that shows that the fault has struck. */
  reaches: 'created' | 'running' | 'exited' | 'paused' | 'unhealthy';
}

const MEGABYTE = 1024 ** 2;
const SECOND = 1e9;

/** Real faults: the kernel, Docker or busybox produces each symptom. None is a line printed to look like one. */
export const FAULTS = {
  healthy: (): Seed => ({ reaches: 'running' }),
  stopped_by_hand: (): Seed => ({ afterwards: 'stop', reaches: 'exited' }),
  paused: (): Seed => ({ afterwards: 'pause', reaches: 'paused' }),
  never_started: (): Seed => ({ reaches: 'created' }),
  finished: (): Seed => ({ startUp: 'exit 0', reaches: 'exited' }),
  out_of_memory: (): Seed => ({
    startUp: 'dd if=/dev/zero of=/dev/null bs=40M count=1 2>/dev/null',
    options: { HostConfig: { Memory: 32 * MEGABYTE, MemorySwap: 32 * MEGABYTE } },
    reaches: 'exited',
  }),
  disk_full: (): Seed => ({
    startUp: 'dd if=/dev/zero of=/data/library.db bs=64k count=4',
    options: { HostConfig: { Tmpfs: { '/data': 'size=64k' } } },
    reaches: 'exited',
  }),
  port_taken: ({ takenPort }: Fixtures): Seed => ({
    startUp: `echo "Binding to 127.0.0.1:${takenPort}"; httpd -f -p 127.0.0.1:${takenPort}`,
    options: { HostConfig: { NetworkMode: 'host' } },
    reaches: 'exited',
  }),
  permission_denied: ({ rootFolder }: Fixtures): Seed => ({
    startUp: 'touch /config/settings.xml',
    options: { User: '1000', HostConfig: { Binds: [`${rootFolder}:/config`] } },
    reaches: 'exited',
  }),
  missing_mount: (): Seed => ({ startUp: 'ls /media/library', reaches: 'exited' }),
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell's own syntax
  missing_variable: (): Seed => ({ startUp: ': ${DATABASE_URL:?}', reaches: 'exited' }),
  bad_command: (): Seed => ({ options: { Cmd: ['/usr/bin/serve'] }, reaches: 'created' }),
  wrong_architecture: (): Seed => ({ options: { Cmd: ['/bin/foreign'] }, reaches: 'exited' }),
  dependency_down: ({ dependency }: Fixtures): Seed => ({
    startUp: `nc 127.0.0.1 ${dependency?.port} </dev/null`,
    options: { Env: [`DB_HOST=${dependency?.name}`], HostConfig: { NetworkMode: 'host' } },
    reaches: 'exited',
  }),
  /** It hangs in its first run only, so a restart cures it. */
  unhealthy: (): Seed => ({
    startUp: 'if [ -e /ran ]; then touch /ready; else touch /ran; fi',
    options: { Healthcheck: { Test: ['CMD', 'ls', '/ready'], Interval: SECOND, Retries: 1 } },
    reaches: 'unhealthy',
  }),
  unknown: (): Seed => ({ startUp: 'echo "Migration 42 went sideways"; exit 3', reaches: 'exited' }),
  /** Stopped by hand, and from its second start on it crashes after five seconds. */
  crashes_later: (): Seed => ({
    startUp: 'if [ -e /ran ]; then sleep 5; exit 1; else touch /ran; fi',
    afterwards: 'stop',
    reaches: 'exited',
  }),
};

export type Fault = keyof typeof FAULTS;
