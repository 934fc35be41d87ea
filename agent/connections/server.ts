import type Docker from 'dockerode';

export interface Disk {
  mount: string;
  total: number;
  used: number;
  /** What an ordinary user can still write: less than `total - used` where blocks are reserved. */
  free: number;
}

export interface Vitals {
  cores: number;
  /** The five-minute load average, where the system has one. */
  load?: number;
  memory: { total: number; available: number };
  uptimeSeconds: number;
  disks: Disk[];
}

export interface DockerEndpoint {
  client: Docker;
  /** Whether the engine's paths are this server's own. They are not under Docker Desktop, or over TCP. */
  sharesFiles: boolean;
}

/** A machine that Steward looks after. Tools do all their I/O through this, and so run on any. */
export interface Server {
  readonly name: string;
  /** Throws, saying why and what to do, where there is no engine to be had. */
  docker(): Promise<DockerEndpoint>;
  vitals(): Promise<Vitals>;
  /** The disk that holds a path, `missing` if there is no such path, or undefined if Steward may not look. */
  diskOf(path: string): Promise<Disk | 'missing' | undefined>;
}

export const fractionUsed = ({ used, free }: Disk): number => used / (used + free);
