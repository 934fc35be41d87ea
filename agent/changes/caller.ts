import type { Entries, Plan } from '../contract/change.ts';
import type { Target, ToolCall } from '../contract/result.ts';
import type { Job, Mode } from '../contract/settings.ts';

/** A person's yes to a plan that was drawn up earlier. It stands in for the card. */
export interface EarlierApproval {
  plan: Plan;
  by: string;
  entries: Entries;
  /** Called instead, if the plan has come out differently. */
  onStale(plan: Plan): void;
}

/** Whoever wants a tool run. */
export interface Caller {
  /** For the audit log and the card, such as `chat 3f9a01bc2e`. */
  askedBy: string;
  chatId?: string;
  turnId?: string;
  /** Why a change is wanted. With it, one that Plan mode refuses is left as a proposal. */
  reasonFor?(call: ToolCall): string;
  approval?: EarlierApproval;
  /** The plan of an interrupted change. The call is only drawn up again, to see what differs. */
  comparesWith?: Plan;
  /** Read at each decision, since the user can switch while a card waits. */
  mode(): Mode;
  /** Why this caller's picks may not be exactly what the user meant. */
  doubt?(targets: Target[]): string | undefined;
  /** No grant counts for this caller. */
  alwaysAsks?: boolean;
  /** A job's own grants, which take the place of all others. Read at each decision. */
  ownGrants?(): Pick<Job, 'grants' | 'hosts'>;
  /** Its token allows no change. */
  readsOnly?: boolean;
  /** What a person wrote, as opposed to a model. */
  typed?: string;
  signal: AbortSignal;
}
