import type { ReactElement } from 'react';
import { type AuditEntry, OUTCOME_LABELS } from '../../agent/contract/change.ts';
import { Badge, type Tone } from '../ui/feedback.tsx';

type Ending = NonNullable<AuditEntry['outcome']> | AuditEntry['decision'];

const LABELS: Record<Ending, string> = {
  ...OUTCOME_LABELS,
  applying: 'Applying',
  not_applied: 'Not applied',
  approved: 'Allowed',
  granted: 'Allowed',
  declined: 'Declined',
  refused: 'Refused',
};

const TONES: Partial<Record<Ending, Tone>> = {
  verified: 'ok',
  still_failing: 'critical',
  failed: 'critical',
  inconclusive: 'warning',
  unknown: 'warning',
  applying: 'info',
};

export const OutcomeBadge = ({ ending }: { ending: Ending }): ReactElement => (
  <Badge tone={TONES[ending]}>{LABELS[ending]}</Badge>
);
