import type { AuditEntry } from '../contract/audit.ts';
import type { Request } from '../contract/change.ts';
import type { Steward } from '../steward.ts';
import { printAside } from './terminal.ts';

/** Waits for the dashboards to decide on some of their queued requests. Returns what the audit log then says of each. */
export async function awaitDecisions(
  { requests, follower, audit }: Steward,
  isWanted: (request: Request) => boolean,
): Promise<AuditEntry[]> {
  const waiting = requests
    .pending()
    .filter(isWanted)
    .filter((request) => request.kind === 'outside');
  if (waiting.length === 0) return [];
  printAside('Waiting for the decision. Ctrl+C leaves the request open, and the app takes it up.', 'yellow');
  const left = new AbortController();
  const leave = (): void => left.abort();
  process.on('SIGINT', leave).on('SIGTERM', leave);
  await follower.untilDecided(isWanted, left.signal).catch((error) => left.signal.aborted || Promise.reject(error));
  process.off('SIGINT', leave).off('SIGTERM', leave);
  return waiting.flatMap(({ auditEntry }) => audit.find(auditEntry) ?? []);
}
