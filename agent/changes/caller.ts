import type { Mode } from '../contract/settings.ts';

/** Whoever wants a tool run. */
export interface Caller {
  /** For the audit log and the card, such as `chat 3f9a01bc2e`. */
  askedBy: string;
  chatId?: string;
  /** Read at each decision, since the user can switch while a card waits. */
  mode(): Mode;
  /** Why this caller's picks may not be exactly what the user meant. */
  doubt?(): string | undefined;
  /** No grant counts for this caller. */
  alwaysAsks?: boolean;
  /** What a person wrote, as opposed to a model. */
  typed?: string;
  signal: AbortSignal;
}
