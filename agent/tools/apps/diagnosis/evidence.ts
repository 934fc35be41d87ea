import { type App, appOf, COMPOSE } from '../../../connections/apps.ts';
import { type Container, type ContainerEvent, variablesOf } from '../../../connections/docker/engine.ts';
import type { LogLine } from '../../../connections/docker/log-stream.ts';
import type { Disk } from '../../../connections/server.ts';
import { uptimeOf } from '../describe.ts';

export type Condition = 'up' | 'unhealthy' | 'looping' | 'down' | 'paused';

export interface MountEvidence {
  source: string;
  destination: string;
  isWritable: boolean;
  disk?: Disk | 'missing';
}

/** All that an admin would look at. The checks are pure functions of this. */
export interface Evidence {
  app: App;
  container: Container;
  condition: Condition;
  /** How the last run ended, if one has. */
  exitCode?: number;
  wasKilledForMemory: boolean;
  /** When someone told Docker to stop it, if that is how it ended and Docker still remembers. */
  stoppedAt?: number;
  /** Whether Docker still remembers the last run's end, and so would remember a request to stop it. */
  isEndOnRecord: boolean;
  recentLog: LogLine[];
  /** What the app or Docker said about the present trouble, newest first. Older errors are left out. */
  lastWords: string[];
  mounts: MountEvidence[];
  neighbours: App[];
  dependencies: App[];
}

const LOG_LINES = 200;
const LAST_WORDS_WHEN_DOWN = 20;
const LAST_WORDS_WHEN_UP = 3;
const STILL_RELEVANT_MS = 10 * 60_000;
/** An app that Docker has had to restart counts as recovered once it has stayed up this long. */
const SETTLED_MS = 60_000;
/** SIGINT, SIGQUIT, SIGKILL and SIGTERM. Other signals ask for a reload or the like. */
const ENDING_SIGNALS = [2, 3, 9, 15];
const KILLED = 137;

export function conditionOf(container: Container): Condition {
  const { Paused, Restarting, Running, Health } = container.State;
  if (Paused) return 'paused';
  if (Restarting || (Running && container.RestartCount > 0 && uptimeOf(container) < SETTLED_MS)) return 'looping';
  if (!Running) return 'down';
  return Health?.Status === 'unhealthy' ? 'unhealthy' : 'up';
}

function lastWordsOf(container: Container, condition: Condition, log: LogLine[]): string[] {
  const { Error: refusal, StartedAt, FinishedAt } = container.State;
  if (refusal && condition !== 'up') return [refusal];
  const [started, finished] = [Date.parse(StartedAt), Date.parse(FinishedAt)];
  // Between two crashes, it is the run before this one that has something to say.
  const isBetweenCrashes = condition === 'looping' && started > finished;
  const ofTheRun = log.filter(({ at }) => (isBetweenCrashes ? at < started : at >= started - 1000));
  const relevant =
    condition === 'up'
      ? ofTheRun.slice(-LAST_WORDS_WHEN_UP).filter(({ at }) => at > Date.now() - STILL_RELEVANT_MS)
      : ofTheRun.slice(-LAST_WORDS_WHEN_DOWN);
  return relevant.map(({ text }) => text.slice(0, 1000)).reverse();
}

/** Those that Compose, a link or a shared network declares, and those that a variable names as a host. */
export function dependenciesOf(app: App, container: Container, neighbours: App[]): App[] {
  const { Links, NetworkMode = '' } = container.HostConfig;
  const declared = [
    ...(container.Config.Labels?.[COMPOSE.dependsOn] ?? '')
      .split(',')
      .filter((entry) => !entry.includes('service_completed_successfully'))
      .map((entry) => entry.split(':')[0]),
    ...((Links ?? []) as string[]).map((link) => link.split(':')[0]?.slice(1)),
    /^container:(.+)/.exec(NetworkMode)?.[1],
    ...Object.entries(variablesOf(container)).map(([name, value]) =>
      /(HOST|HOSTNAME|SERVER|ADDR|ADDRESS)$/.test(name) && !value.includes('/')
        ? value.split(':')[0]
        : /:\/\/(?:.*@)?([\w.-]+)/.exec(value)?.[1],
    ),
  ].filter(Boolean);
  return neighbours.filter(({ id, name, project, service }) =>
    [id, name, project === app.project ? service : undefined].some((alias) => declared.includes(alias)),
  );
}

async function mountsOf({ site }: App, { Mounts, HostConfig }: Container): Promise<MountEvidence[]> {
  const inMemory = Object.keys(HostConfig.Tmpfs ?? {}).map((destination) => ({
    source: 'memory',
    destination,
    isWritable: true,
  }));
  const onDisk = Mounts.map(async ({ Source, Destination, RW }) => ({
    source: Source || 'memory',
    destination: Destination,
    isWritable: RW,
    disk: site.sharesFiles && Source ? await site.server.diskOf(Source) : undefined,
  }));
  return [...(await Promise.all(onDisk)), ...inMemory];
}

function endingOf(
  { State, HostConfig }: Container,
  events: ContainerEvent[],
): Pick<Evidence, 'exitCode' | 'wasKilledForMemory' | 'stoppedAt' | 'isEndOnRecord'> {
  const death = events.findLastIndex(({ action }) => action === 'die');
  const birth = events.slice(0, Math.max(death, 0)).findLastIndex(({ action }) => action === 'start');
  const lastRun = death < 0 ? [] : events.slice(birth + 1);
  // Docker wipes the exit code and the OOM mark as soon as it starts the app again.
  const exitCode = State.Running && !State.Restarting ? events[death]?.exitCode : State.ExitCode;
  const request = lastRun.find(({ action, signal = 0 }) => action === 'stop' || ENDING_SIGNALS.includes(signal));
  const stoppedAt = State.Running ? undefined : request?.at;
  const isEndOnRecord = death >= 0;
  // Now and then Docker misses the kernel's OOM notice. An unasked kill under a limit is the same thing.
  const diedAtLimit = isEndOnRecord && !request && exitCode === KILLED && Boolean(HostConfig.Memory);
  const sawOom = State.OOMKilled || diedAtLimit || lastRun.some(({ action }) => action === 'oom');
  return { exitCode, stoppedAt, isEndOnRecord, wasKilledForMemory: sawOom && stoppedAt === undefined };
}

export async function gatherEvidence(app: App, all?: App[]): Promise<Evidence> {
  const { engine } = app.site;
  const container = await engine.inspect(app.id);
  const [recentLog, events, mounts, apps] = await Promise.all([
    // Some logging drivers cannot be read back; the other evidence still stands.
    engine.logs(container, { lines: LOG_LINES }).catch(() => []),
    engine.events(container),
    mountsOf(app, container),
    all ?? engine.list().then((listed) => listed.map((each) => appOf(app.site, each))),
  ]);
  const condition = conditionOf(container);
  const neighbours = apps.filter(({ id }) => id !== app.id);
  return {
    app,
    container,
    condition,
    ...endingOf(container, events),
    recentLog,
    lastWords: lastWordsOf(container, condition, recentLog),
    mounts,
    neighbours,
    dependencies: dependenciesOf(app, container, neighbours),
  };
}
