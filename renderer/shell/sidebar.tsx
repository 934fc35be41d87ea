import { CalendarClock, History, Inbox, LayoutDashboard, type LucideIcon, Settings, SquarePen } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { waitingIn } from '../../agent/contract/proposal.ts';
import { useApp } from '../state/app.ts';
import { useRoute } from '../state/route.ts';
import { Badge, Spinner } from '../ui/feedback.tsx';

interface LinkProps {
  screen: string;
  id?: string;
  label: string;
  icon?: LucideIcon;
  children?: ReactNode;
}

function Link({ screen, id, label, icon: Icon, children }: LinkProps): ReactElement {
  const isHere = useRoute((route) => route.screen === screen && (screen !== 'chat' || route.id === id));
  return (
    <a href={id ? `#${screen}/${id}` : `#${screen}`} aria-current={isHere && 'page'} draggable={false}>
      {Icon && <Icon />}
      <span className="grow clipped">{label}</span>
      {children}
    </a>
  );
}

export function Sidebar(): ReactElement {
  const { chats: all, settings, jobRuns, ...work } = useApp();
  // A job's runs are under Jobs, where they crowd nothing out.
  const runs = new Set(jobRuns.map(({ chatId }) => chatId));
  const chats = all.filter(({ id }) => !runs.has(id));
  const requests = waitingIn(work);
  return (
    <nav className="sidebar" aria-label="Steward">
      <div className="brand">
        <strong className="grow">Steward</strong>
        {settings.readOnly && <Badge>Read-only</Badge>}
        {settings.offline && <Badge>Offline</Badge>}
      </div>
      <Link screen="chat" label="New chat" icon={SquarePen} />
      <Link screen="overview" label="Overview" icon={LayoutDashboard} />
      <Link screen="requests" label="Requests" icon={Inbox}>
        {requests.length > 0 && <Badge tone="warning">{requests.length}</Badge>}
      </Link>
      <Link screen="jobs" label="Jobs" icon={CalendarClock} />
      <Link screen="activity" label="Activity" icon={History} />
      <section className="chats" aria-label="Chats">
        <h2>Chats</h2>
        {chats.length === 0 && <p className="muted">Your questions will be kept here.</p>}
        {chats.map(({ id, title, running }) => (
          <Link key={id} screen="chat" id={id} label={title}>
            {requests.some(({ chatId }) => chatId === id) ? (
              <span className="dot warning" role="img" aria-label="Waiting for you" />
            ) : (
              running && <Spinner label="Running" />
            )}
          </Link>
        ))}
      </section>
      <Link screen="settings" label="Settings" icon={Settings} />
    </nav>
  );
}
