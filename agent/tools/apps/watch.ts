import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../connections/apps.ts';
import { formatDuration } from '../../contract/format.ts';
import { isProblem } from '../../contract/result.ts';
import type { ToolContext, Verdict } from '../tool.ts';
import { findingsOf } from './diagnosis/diagnose.ts';
import { conditionOf, gatherEvidence } from './diagnosis/evidence.ts';

const POLL_MS = 250;
const HEALTH_PATIENCE_MS = 60_000;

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

async function stillFailing(app: App, watched: number): Promise<Verdict> {
  const findings = findingsOf(await gatherEvidence(app));
  const when = watched < 1000 ? 'at once' : `after ${formatDuration(watched)}`;
  return {
    outcome: 'still_failing',
    summary: `It failed again ${when}. ${findings.map(({ summary }) => summary).join(' ')}`,
    findings,
  };
}
