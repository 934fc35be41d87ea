import type { ChatStore } from '../store/chats.ts';
import type { AuditLog } from './audit.ts';
import type { Proposals } from './proposals.ts';
import { type Requests, steward } from './requests.ts';

const QUIT = 'Steward quit before anyone answered.';

/** Closes the turns, cards and changes of processes that are gone. None of it is ever resumed. */
export function closeOrphanedWork({
  chats,
  requests,
  audit,
  proposals,
}: {
  proposals: Proposals;
  chats: ChatStore;
  requests: Requests;
  audit: AuditLog;
}): void {
  chats.endOrphanedTurns();
  audit.concludeOrphans();
  proposals.failOrphans();
  for (const request of requests.declineOrphans(steward(QUIT))) {
    if (request.kind !== 'approval') continue;
    const { askedBy } = request;
    const plan = { ...request.plan, exhibits: undefined };
    audit.record({
      tool: plan.tool,
      args: {},
      title: plan.title,
      plan,
      askedBy,
      decidedBy: 'Steward',
      decision: 'declined',
      reason: QUIT,
    });
  }
}
