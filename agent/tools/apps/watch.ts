import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../connections/apps.ts';
import type { Container } from '../../connections/docker/engine.ts';
import { formatDuration, formatList, messageOf } from '../../contract/format.ts';
import { isProblem } from '../../contract/result.ts';
import { isLinkLost } from '../../support/errors.ts';
import type { ToolContext, Verdict } from '../tool.ts';
import { findingsOf } from './diagnosis/diagnose.ts';
import { conditionOf, gatherEvidence } from './diagnosis/evidence.ts';

const POLL_MS = 250;
const MAX_HEALTH_PATIENCE_MS = 10 * 60_000;
const DOCKERS_INTERVAL_NS = 30e9;

/** As long as Docker may take to call it unhealthy. */
function healthPatienceOf({ Config }: Container): number {
  const { StartPeriod = 0, Interval, Timeout, Retries } = Config.Healthcheck ?? {};
  const nanoseconds =
    StartPeriod + ((Interval || DOCKERS_INTERVAL_NS) + (Timeout || DOCKERS_INTERVAL_NS)) * (Retries || 3);
  return Math.min(nanoseconds / 1e6, MAX_HEALTH_PATIENCE_MS);
}

/** A lost link is passed on, since it leaves the outcome unknown. */
export function asFailure(error: unknown): Verdict {
  if (isLinkLost(error)) throw error;
  return { outcome: 'failed', summary: messageOf(error) };
}

/** For work that stops some apps, and lost its link before it could start them again. */
export const cutOff = (work: string, stopped: string[], whereToLook: string): Verdict => ({
  outcome: 'unknown',
  summary: [
    `The connection was lost during the ${work}, which is not tried again.`,
    ...(stopped.length ? [`${formatList(stopped)} may still be stopped.`] : []),
    whereToLook,
  ].join(' '),
});

/** The same app over the server's present connection, which after a drop is another. */
export const afresh = async (app: App, { homelab }: ToolContext): Promise<App> => ({
  ...app,
  site: await homelab.siteOf(app.site.server),
});

/** A start that Docker accepts proves nothing: the app has to stay up, and pass its health check if it has one. */
export async function watchItStayUp(app: App, { settings, signal, progress }: ToolContext): Promise<Verdict> {
  const began = Date.now();
  const watchMs = settings.verifySeconds * 1000;
  progress(`Watching ${app.name} for ${formatDuration(watchMs)}`);

  for (;;) {
    const container = await app.site.engine.inspect(app.id);
    const watched = Date.now() - began;
    const health = container.State.Health?.Status;
    if (conditionOf(container) !== 'up') return stillFailing(app, watched);
    if (watched >= watchMs && health !== 'starting') {
      const findings = findingsOf(await gatherEvidence(app));
      if (findings.some(isProblem))
        return { outcome: 'still_failing', summary: findings.map(({ summary }) => summary).join(' '), findings };
      const passes = health ? ', and passes its health check' : '';
      return {
        outcome: 'verified',
        summary: `${app.name} is running. It has stayed up for ${formatDuration(watched)}${passes}.`,
      };
    }
    if (watched >= Math.max(watchMs, healthPatienceOf(container))) {
      return {
        outcome: 'inconclusive',
        summary: `${app.name} is running, but its health check has not passed yet. Ask again in a few minutes.`,
      };
    }
    await sleep(POLL_MS, undefined, { signal });
  }
}

/** After a recreation, an app that is up has come up, whatever it complains of: it may always have. */
export async function watchItComeUp(app: App, context: ToolContext): Promise<Verdict> {
  const verdict = await watchItStayUp(app, context);
  const isUp = verdict.outcome === 'still_failing' && conditionOf(await app.site.engine.inspect(app.id)) === 'up';
  return isUp ? { ...verdict, outcome: 'verified' } : verdict;
}

/** The worst of their verdicts. */
export async function watchThemComeUp(apps: App[], context: ToolContext): Promise<Verdict> {
  const verdicts = await Promise.all(apps.map((app) => watchItComeUp(app, context)));
  const [worst] = (['still_failing', 'inconclusive'] as const).flatMap((outcome) =>
    verdicts.filter((verdict) => verdict.outcome === outcome),
  );
  if (worst)
    return {
      ...worst,
      findings: verdicts.flatMap(({ outcome, findings = [] }) => (outcome === worst.outcome ? findings : [])),
    };
  if (apps.length === 1) return verdicts[0] as Verdict;
  return {
    outcome: 'verified',
    summary: apps.length
      ? `${formatList(apps.map(({ name }) => name))} are running, and have stayed up.`
      : 'No container had to be running.',
  };
}

/** The verdict on a change that failed and was taken back. The findings are dropped: what they tell of is gone. */
export async function wentBack(failure: Verdict, goingBack: Promise<Verdict>): Promise<Verdict> {
  const back = await goingBack.catch(asFailure);
  const cause = failure.findings?.map(({ summary }) => summary).join(' ') ?? failure.summary;
  const evidence = failure.findings?.flatMap((finding) => finding.evidence).join('\n');
  return {
    outcome: 'failed',
    summary:
      back.outcome === 'verified'
        ? `It did not come up, so Steward rolled it back. ${back.summary} What went wrong: ${cause}`
        : `It did not come up: ${cause} Rolling back has not mended it. ${back.summary}`,
    findings: back.findings,
    views: evidence ? [{ type: 'text', title: 'How it failed', text: evidence }] : [],
  };
}

async function stillFailing(app: App, watched: number): Promise<Verdict> {
  const findings = findingsOf(await gatherEvidence(app));
  const when = watched < 1000 ? 'at once' : `after ${formatDuration(watched)}`;
  return {
    outcome: 'still_failing',
    summary: `It failed ${when}. ${findings.map(({ summary }) => summary).join(' ')}`,
    findings,
  };
}
