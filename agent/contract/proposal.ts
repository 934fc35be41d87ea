import type { Outcome, Plan, Request } from './change.ts';
import type { ToolCall } from './result.ts';

/** A change that was left under an answer. Unlike a card it holds up no turn, never expires and outlives a restart. */
export interface Proposal {
  kind: 'proposal';
  id: string;
  chatId?: string;
  turnId?: string;
  askedBy: string;
  createdAt: number;
  call: ToolCall;
  plan: Plan;
  why: string;
  status: 'waiting' | 'applying' | 'failed' | 'applied' | 'skipped';
  outcome?: Outcome;
  /** What came of the last try. */
  summary?: string;
}

export const isOpen = ({ status }: Proposal): boolean => status === 'waiting' || status === 'failed';

/** "Apply all" leaves out whatever deserves a look of its own: deletions, risks, containers and passwords. */
export const goesWithAll = ({ status, plan }: Proposal): boolean =>
  status === 'waiting' &&
  plan.tier !== 'risky' &&
  !plan.deletes &&
  !plan.secrets?.length &&
  !plan.targets.some(({ kind }) => kind === 'app');

export type Waiting = Request | Proposal;

/** All that waits for a person. */
export const waitingIn = ({ requests, proposals }: { requests: Request[]; proposals: Proposal[] }): Waiting[] => [
  ...requests,
  ...proposals.filter(isOpen),
];
