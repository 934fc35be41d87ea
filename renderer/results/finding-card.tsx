import './results.css';
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { revealHidden } from '../../agent/contract/format.ts';
import type { Finding } from '../../agent/contract/result.ts';

const ICONS = { critical: CircleAlert, warning: TriangleAlert, info: Info, ok: CircleCheck };

/** Drawn from the tool's result, so it is true whatever the model says. */
export function FindingCard({ finding, action }: { finding: Finding; action?: ReactNode }): ReactElement {
  const { severity, summary, evidence, advice } = finding;
  const Icon = ICONS[severity];
  return (
    <article className={`finding panel ${severity}`} aria-label="Finding">
      <Icon className="toned" role="img" aria-label={severity} />
      <div className="grow">
        <strong>{summary}</strong>
        <ul className="muted">
          {[...new Set(evidence)].map((line) => (
            <li key={line}>{revealHidden(line)}</li>
          ))}
        </ul>
        {advice && <p>{advice}</p>}
      </div>
      {action}
    </article>
  );
}
