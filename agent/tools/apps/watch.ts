import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../connections/apps.ts';
import { formatDuration, formatList, messageOf } from '../../contract/format.ts';
import { isProblem } from '../../contract/result.ts';
import { isLinkLost } from '../../support/errors.ts';
import type { ToolContext, Verdict } from '../tool.ts';
import { findingsOf } from './diagnosis/diagnose.ts';
import { conditionOf, gatherEvidence } from './diagnosis/evidence.ts';

const POLL_MS = 250;
const HEALTH_PATIENCE_MS = 60_000;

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
    if (watched >= Math.max(watchMs, HEALTH_PATIENCE_MS)) {
      return {
        outcome: 'inconclusive',
        summary: `${app.name} is running, but its health check has not passed yet. Ask again in a few minutes.`,
      };
    }
    await sleep(POLL_MS, undefined, { signal });
  }
}

/** The worst of their verdicts. */
export async function watchThemStayUp(apps: App[], context: ToolContext): Promise<Verdict> {
  const verdicts = await Promise.all(apps.map((app) => watchItStayUp(app, context)));
  const [worst] = (['still_failing', 'inconclusive'] as const).flatMap((outcome) =>
    verdicts.filter((verdict) => verdict.outcome === outcome),
  );
  if (worst || apps.length === 1) return worst ?? (verdicts[0] as Verdict);
  return {
    outcome: 'verified',
    summary: apps.length
      ? `${formatList(apps.map(({ name }) => name))} are running, and have stayed up.`
      : 'No container had to be running.',
  };
}

/** The verdict on a change that failed and was taken back. The findings are dropped: what they tell of is gone. */
export async function wentBack(failure: Verdict, goingBack: Promise<Verdict>): Promise<Verdict> {
  const back = await goingBack.catch((error): Verdict | Promise<Verdict> =>
    isLinkLost(error) ? Promise.reject(error) : { outcome: 'failed', summary: messageOf(error) },
  );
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
