import type { ReactElement } from 'react';
import type { ModelFacts } from '../../agent/contract/providers.ts';
import { Badge } from '../ui/feedback.tsx';

export const ModelMarks = ({ facts: { callsTools, isPrivate } }: { facts: ModelFacts }): ReactElement => (
  <>
    {callsTools === false && <Badge>No tools: guided</Badge>}
    {isPrivate && <Badge tone="ok">On your network</Badge>}
  </>
);
