import { z } from 'zod';
import type { Fact, Json, Target } from './result.ts';

export type Tier = 'read' | 'outbound' | 'change' | 'risky';

export interface Exhibit {
  type: 'command' | 'diff';
  title: string;
  text: string;
}

/** A change as its card shows it. An approval is bound to exactly this. */
export interface Plan {
  version: 1;
  tool: string;
  tier: Tier;
  title: string;
  targets: Target[];
  details: Fact[];
  /** What makes this case dangerous, one line for each. */
  warnings?: string[];
  /**
   * A command, or diffs. The card shows these unredacted, since whatever looks like a secret could hide anything.
   * So their tool redacts what it took from the server, and leaves what the caller wrote.
   */
  exhibits?: Exhibit[];
  /** The variables that the card has a password box for. */
  secrets?: string[];
  /** What the user will notice, written by code. */
  impact: string;
  /** Stands for the state that the plan was made for. When it differs, the card is drawn again. */
  fingerprint: string;
}

/** `unknown`: Steward quit, or lost the server, while applying. */
export type Outcome = 'verified' | 'still_failing' | 'inconclusive' | 'failed' | 'unknown';

export const OUTCOME_LABELS: Record<Outcome, string> = {
  verified: 'Verified',
  still_failing: 'Still failing',
  inconclusive: 'Inconclusive',
  failed: 'Failed',
  unknown: 'Unknown',
};

export interface ApprovalBody {
  kind: 'approval';
  plan: Plan;
  /** Why Steward asks, where the user might expect it not to. */
  note?: string;
  canAllowForChat: boolean;
}

export interface QuestionBody {
  kind: 'question';
  question: string;
  choices: string[];
}

/** Something that waits for a person. */
export type Request = (ApprovalBody | QuestionBody) & {
  id: string;
  chatId?: string;
  askedBy: string;
  createdAt: number;
  expiresAt: number;
};

/** Each goes into one line of a file or of a program's input. */
export const secretSchema = z
  .string()
  .max(4096)
  .regex(/^\P{Cc}*$/u, 'A password cannot hold a line break or a control character');

export const answerSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('approve'),
    forChat: z.boolean().optional(),
    /** By variable. One that is left out is generated. They are handed to the tool, and never stored. */
    secrets: z.record(z.string(), secretSchema).optional(),
  }),
  z.strictObject({ type: z.literal('decline'), reason: z.string().trim().max(2000).optional() }),
  z.strictObject({ type: z.literal('reply'), text: z.string().trim().min(1).max(2000) }),
]);
export type Answer = z.infer<typeof answerSchema>;

export const requestTitle = (request: Request): string =>
  request.kind === 'approval' ? request.plan.title : request.question;

export interface AuditEntry {
  id: number;
  at: number;
  tool: string;
  args: Json;
  title: string;
  plan?: Plan;
  askedBy: string;
  decidedBy: string;
  /** `granted`: a standing permission covered it, and nobody was asked. */
  decision: 'approved' | 'granted' | 'declined' | 'refused';
  reason?: string;
  /** `not_applied`: approved, but the state or the settings had changed by then. */
  outcome?: Outcome | 'applying' | 'not_applied';
  outcomeSummary?: string;
}
