import { type App, targetOf } from '../../../connections/apps.ts';
import { capitalize, formatDuration, plural, shorten } from '../../../contract/format.ts';
import type { Finding } from '../../../contract/result.ts';
import { ago, describeState, uptimeOf } from '../describe.ts';
import { looksLikeError } from '../log-lines.ts';
import { actionFix, type Check } from './cause.ts';
import { type Condition, conditionOf, type Evidence, gatherEvidence } from './evidence.ts';
import {
  badCommand,
  missingMount,
  missingVariable,
  permissionDenied,
  portTaken,
  wrongArchitecture,
} from './launch-checks.ts';
import { dependencyDown, dependencyWasDown, diskFull, failingHealthCheck, outOfMemory } from './runtime-checks.ts';

/** The first that fits is the cause, so the surest signs come first. */
const CHECKS: Check[] = [
  wrongArchitecture,
  badCommand,
  outOfMemory,
  diskFull,
  portTaken,
  permissionDenied,
  missingVariable,
  dependencyDown,
  dependencyWasDown,
  missingMount,
  failingHealthCheck,
];

/** Healthy apps log alarming things all day, so one that is up is held only to these. */
const CHECKS_WHILE_UP: Check[] = [diskFull, permissionDenied, dependencyDown, missingMount];

const SYMPTOMS: Record<Condition, string> = {
  down: 'is down',
  looping: 'keeps restarting',
  unhealthy: 'is unhealthy',
  up: 'is running, but in trouble',
  paused: 'is paused',
};

/** SIGINT, SIGKILL and SIGTERM, as `docker stop` and `docker kill` send them. */
const SIGNAL_EXITS = [130, 137, 143];

type Conclusion = Omit<Finding, 'target' | 'evidence'> & { evidence?: (string | undefined)[] };

function deliberateStop(evidence: Evidence): Conclusion | undefined {
  const { app, container, condition, exitCode = 0, stoppedAt, isEndOnRecord, wasKilledForMemory } = evidence;
  const stopped = (cause: string, summary: string): Conclusion => ({
    cause,
    severity: 'warning',
    summary,
    fix: actionFix(app, 'start'),
  });
  if (condition === 'paused') return stopped('paused', `${app.name} is not answering because it was paused.`);
  if (condition !== 'down' || wasKilledForMemory || container.State.Error) return undefined;
  if (container.State.Status === 'created')
    return stopped('never_started', `${app.name} is down because it was created but never started.`);

  // Docker would have restarted it otherwise.
  const wouldRestart = ['always', 'unless-stopped'].includes(container.HostConfig.RestartPolicy?.Name ?? '');
  const looksTold = SIGNAL_EXITS.includes(exitCode) || (wouldRestart && exitCode === 0);
  const wasTold = isEndOnRecord ? stoppedAt !== undefined : looksTold;
  if (!wasTold) return undefined;
  return {
    ...stopped(
      'stopped_by_hand',
      `${app.name} is down because it was stopped by hand ${ago(container.State.FinishedAt)}.`,
    ),
    evidence: [stoppedAt === undefined ? 'It ended on a stop signal' : 'Docker recorded a request to stop it'],
  };
}

function knownCause(evidence: Evidence): Conclusion | undefined {
  const { app, condition } = evidence;
  for (const check of condition === 'up' ? CHECKS_WHILE_UP : CHECKS) {
    const found = check(evidence);
    if (!found) continue;
    const { because, ...rest } = found;
    return {
      ...rest,
      severity: condition === 'up' ? 'warning' : 'critical',
      summary: `${app.name} ${SYMPTOMS[condition]} because ${because}.`,
    };
  }
  return undefined;
}

function remainder({ app, container, condition, exitCode, lastWords }: Evidence): Conclusion {
  if (condition === 'up') {
    const isStarting = container.State.Health?.Status === 'starting';
    return isStarting
      ? {
          cause: 'starting',
          severity: 'info',
          summary: `${app.name} is still starting: its health check has not passed yet.`,
        }
      : {
          cause: 'healthy',
          severity: 'ok',
          summary: `${app.name} is healthy and has been running for ${formatDuration(uptimeOf(container))}.`,
        };
  }
  if (condition === 'down' && exitCode === 0 && !container.State.Error) {
    const summary = `${app.name} is not running because it stopped without an error ${ago(container.State.FinishedAt)}.`;
    return { cause: 'finished', severity: 'info', summary, evidence: [lastWords[0]], fix: actionFix(app, 'start') };
  }
  const exit = exitCode === undefined ? '' : ` with exit code ${exitCode}`;
  return {
    cause: 'unknown',
    severity: 'critical',
    summary: `${app.name} ${SYMPTOMS[condition]}: it ${exitCode === 0 ? 'ends' : 'crashed'}${exit}, and none of the known causes fits.`,
    evidence: [...new Set([lastWords.find(looksLikeError), lastWords[0]])],
    advice: 'The end of its log is the best lead.',
  };
}

export function findingsOf(evidence: Evidence): Finding[] {
  const { app, container } = evidence;
  const { evidence: specific = [], ...conclusion } =
    deliberateStop(evidence) ?? knownCause(evidence) ?? remainder(evidence);
  const restarts = container.RestartCount ? `, restarted ${plural(container.RestartCount, 'time')} by Docker` : '';
  const lines = [capitalize(describeState(container)) + restarts, ...specific];
  return [
    { ...conclusion, target: targetOf(app), evidence: lines.flatMap((line) => (line ? [shorten(line, 400)] : [])) },
  ];
}

/** The findings of those among one server's apps that are not simply up. */
export async function findTrouble(apps: App[]): Promise<Finding[]> {
  const isJustStarted = ({ status }: App): boolean => /second|About a minute/.test(status);
  const examine = async (app: App): Promise<Finding[]> => {
    const looksUp = app.state === 'running' && !app.status.includes('unhealthy');
    if (looksUp && (!isJustStarted(app) || conditionOf(await app.site.engine.inspect(app.id)) === 'up')) return [];
    return findingsOf(await gatherEvidence(app, apps));
  };
  // A container can be removed between the listing and the look at it.
  const examined = await Promise.all(
    apps.map((app) => examine(app).catch((error) => (error.statusCode === 404 ? [] : Promise.reject(error)))),
  );
  return examined.flat().filter(({ severity }) => severity !== 'ok');
}
