import { z } from 'zod';
import type { Fact, Json, Target } from './result.ts';

export type Tier = 'read' | 'outbound' | 'change' | 'risky';

/** A change as its card shows it. An approval is bound to exactly this. */
export interface Plan {
  version: 1;
  tool: string;
  tier: Tier;
  title: string;
  targets: Target[];
  details: Fact[];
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

export const answerSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('approve'), forChat: z.boolean().optional() }),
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
