import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type Docker from 'dockerode';
import type { Redactor } from '../../policy/redactor.ts';
import { type LogLine, parseLog } from './log-stream.ts';

export type Container = Docker.ContainerInspectInfo;

export interface ContainerEvent {
  action: string;
  at: number;
  exitCode?: number;
  signal?: number;
}

export interface LogRange {
  lines: number;
  since?: number;
}

const EVENT_HISTORY_MS = 24 * 3600_000;
const ALREADY_SO = 304;

export const variablesOf = (container: Container): Record<string, string> =>
  Object.fromEntries(
    (container.Config.Env ?? []).map((entry) => entry.split(/=(.*)/s, 2)).map(([name, value = '']) => [name, value]),
  );

/** One server's Docker Engine API. What it hands out is free of the secrets that its containers hold. */
export class Engine {
  readonly #client: Docker;
  readonly #redactor: Redactor;
  readonly #seen: Set<string>;
  #learning?: Promise<unknown>;

  /** `seen` holds the ids of the containers whose secrets the redactor has already learned. */
  constructor(client: Docker, redactor: Redactor, seen: Set<string>) {
    this.#client = client;
    this.#redactor = redactor;
    this.#seen = seen;
  }

  async list(): Promise<Docker.ContainerInfo[]> {
    const listed = await this.#client.listContainers({ all: true });
    this.#redactor.spare(listed.flatMap(({ Names, Image }) => [...Names, Image]));
    return listed;
  }

  async inspect(id: string): Promise<Container> {
    await this.#learnAllSecrets();
    return this.#inspect(id);
  }

  async #inspect(id: string): Promise<Container> {
    const container = await this.#client.getContainer(id).inspect();
    const variables = variablesOf(container);
    const redacted = this.#redactor.environment(variables);
    this.#redactor.learnFromCommand([container.Path, ...container.Args].join(' '));
    this.#seen.add(container.Id);
    return {
      ...container,
      Config: { ...container.Config, Env: Object.entries(redacted).map((entry) => entry.join('=')) },
    };
  }

  /** The last lines, oldest first. */
  async logs(container: Container, { lines, since }: LogRange): Promise<LogLine[]> {
    const options = { stdout: true, stderr: true, timestamps: true, follow: false, tail: lines } as const;
    const body = await this.#client.getContainer(container.Id).logs({ ...options, since: (since ?? 0) / 1000 });
    return parseLog(body, container.Config.Tty, (whole) => this.#redactor.text(whole));
  }

  /** As far back as the engine remembers, which is its last few hundred events. */
  async events({ Id }: Container): Promise<ContainerEvent[]> {
    const now = Date.now();
    const filters = { container: [Id], event: ['start', 'die', 'oom', 'stop', 'kill'] };
    const stream = await this.#client.getEvents({ since: (now - EVENT_HISTORY_MS) / 1000, until: now / 1000, filters });
    const lines = (await text(stream as Readable)).split('\n').filter(Boolean);
    return lines.map((line) => {
      const { Action, timeNano, Actor } = JSON.parse(line);
      return {
        action: Action,
        at: timeNano / 1e6,
        exitCode: Actor.Attributes.exitCode && Number(Actor.Attributes.exitCode),
        signal: Actor.Attributes.signal && Number(Actor.Attributes.signal),
      };
    });
  }

  async act(id: string, action: 'start' | 'stop' | 'restart' | 'unpause'): Promise<void> {
    const container: Record<typeof action, () => Promise<unknown>> = this.#client.getContainer(id);
    await container[action]().catch((error) => error.statusCode === ALREADY_SO || Promise.reject(error));
  }

  async limitMemory(id: string, memory: number, memoryAndSwap: number): Promise<void> {
    await this.#client.getContainer(id).update({ Memory: memory, MemorySwap: memoryAndSwap });
  }

  /** One app's log or command can hold another app's password. */
  #learnAllSecrets(): Promise<unknown> {
    this.#learning ??= this.list().then((listed) =>
      Promise.allSettled(listed.filter(({ Id }) => !this.#seen.has(Id)).map(({ Id }) => this.#inspect(Id))),
    );
    return this.#learning;
  }
}
