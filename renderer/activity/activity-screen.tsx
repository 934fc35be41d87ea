import { ChevronRight, History } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import type { AuditEntry } from '../../agent/contract/change.ts';
import { capitalize, revealHidden } from '../../agent/contract/format.ts';
import { ExhibitView } from '../requests/exhibit.tsx';
import { OutcomeBadge } from '../results/outcome-badge.tsx';
import { send } from '../state/bridge.ts';
import { Empty, Failure } from '../ui/feedback.tsx';
import { Button } from '../ui/inputs.tsx';
import { Facts, Page, Row } from '../ui/layout.tsx';
import { timeText } from '../ui/time.ts';
import { useTask } from '../ui/use-task.ts';

const PAGE_LENGTH = 100;
/** Another process can add entries too. */
const REFRESH_MS = 2000;

function Entry({ entry }: { entry: AuditEntry }): ReactElement {
  const { at, title, tool, args, plan, askedBy, decision, decidedBy, reason, outcome, outcomeSummary } = entry;
  const facts = Object.entries({
    Outcome: outcomeSummary,
    Reason: reason,
    Impact: plan?.impact,
    Call: `${tool} ${JSON.stringify(args)}`,
  }).flatMap(([label, value]) => (value ? [{ label, value }] : []));
  return (
    <details>
      <summary className="whole-row">
        <Row title={revealHidden(title)} about={`${capitalize(decision)} by ${decidedBy} · asked by ${askedBy}`}>
          <OutcomeBadge ending={outcome ?? decision} />
          <time className="muted">{timeText(at)}</time>
          <ChevronRight className="chevron" />
        </Row>
      </summary>
      <div className="padded stack">
        <Facts facts={[...(plan?.details ?? []), ...facts]} />
        {plan?.exhibits?.map((exhibit) => (
          <ExhibitView key={exhibit.title} exhibit={exhibit} />
        ))}
      </div>
    </details>
  );
}

export function ActivityScreen(): ReactElement {
  const [limit, setLimit] = useState(PAGE_LENGTH);
  const [{ value: entries, error }, track] = useTask<AuditEntry[]>();
  useEffect(() => {
    const load = (): void => track(send('audit.list', { limit }));
    const timer = setInterval(load, REFRESH_MS);
    load();
    return () => clearInterval(timer);
  }, [limit, track]);
  return (
    <Page title="Activity">
      <Failure of={error} />
      {entries?.length === 0 && (
        <Empty icon={History} title="Steward has changed nothing yet">
          Every change, refusal and decision is recorded here. <a href="#chat">Ask a question</a> to begin.
        </Empty>
      )}
      {Boolean(entries?.length) && (
        <div className="panel rows">
          {entries?.map((entry) => (
            <Entry key={entry.id} entry={entry} />
          ))}
        </div>
      )}
      {entries?.length === limit && <Button onClick={() => setLimit(limit + PAGE_LENGTH)}>Show older</Button>}
    </Page>
  );
}
