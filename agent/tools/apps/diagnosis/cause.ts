import type { App } from '../../../connections/apps.ts';
import type { Finding } from '../../../contract/result.ts';
import type { Evidence, MountEvidence } from './evidence.ts';

export interface Cause {
  cause: string;
  /** Completes "jellyfin is down because …". */
  because: string;
  evidence: (string | undefined)[];
  advice: string;
  fix?: Finding['fix'];
}

export type Check = (evidence: Evidence) => Cause | undefined;

/** Log text is quoted only in this narrow shape, so that a sentence of ours cannot carry an instruction. */
const PATH = /(?<![\w:/])\/[\w.@+-]+(?:\/[\w.@+-]+)*/g;

export const pathsIn = (line: string): string[] =>
  (line.match(PATH) ?? []).map((path) => path.replace(/\.$/, '').slice(0, 120));

export const said = ({ lastWords }: Evidence, pattern: RegExp): string | undefined =>
  lastWords.find((line) => pattern.test(line));

export function mountIn(line: string, mounts: MountEvidence[]): MountEvidence | undefined {
  const paths = pathsIn(line);
  return mounts
    .filter(({ destination }) => paths.some((path) => `${path}/`.startsWith(`${destination}/`)))
    .sort((a, b) => b.destination.length - a.destination.length)[0];
}

export function actionFix(app: App, action: 'start' | 'restart'): Finding['fix'] {
  const label = `${action === 'start' ? 'Start' : 'Restart'} ${app.name}`;
  return { label, tool: 'app_action', args: { name: app.name, action, server: app.site.server.name } };
}
