import { CircleAlert, Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';

export type Tone = 'critical' | 'warning' | 'info' | 'ok' | 'neutral';

export const Spinner = ({ label }: { label: string }): ReactElement => (
  <LoaderCircle className="spinner" role="img" aria-label={label} />
);

export const Badge = ({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactElement => (
  <span className={`badge ${tone}`}>{children}</span>
);

const NOTICE_ICONS = { critical: CircleAlert, warning: TriangleAlert, info: Info };

interface NoticeProps {
  tone: keyof typeof NOTICE_ICONS;
  children: ReactNode;
  action?: ReactNode;
}

export function Notice({ tone, children, action }: NoticeProps): ReactElement {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === 'critical' ? 'alert' : 'status'}>
      <Icon />
      <p>{children}</p>
      {action}
    </div>
  );
}

export const Failure = ({ of }: { of?: string | null }): ReactNode => of && <Notice tone="critical">{of}</Notice>;

export const Bar = ({ label, fraction, tone }: { label: string; fraction?: number; tone?: Tone }): ReactElement => (
  <progress className={tone} aria-label={label} value={fraction} />
);

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
}

export const Empty = ({ icon: Icon, title, children }: EmptyProps): ReactElement => (
  <div className="empty">
    <Icon />
    <h2>{title}</h2>
    <p>{children}</p>
  </div>
);
