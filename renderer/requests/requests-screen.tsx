import { Inbox } from 'lucide-react';
import { type ReactElement, useEffect } from 'react';
import { useApp } from '../state/app.ts';
import { go } from '../state/route.ts';
import { Empty } from '../ui/feedback.tsx';
import { Page } from '../ui/layout.tsx';
import { RequestCard } from './request-card.tsx';

export function RequestsScreen(): ReactElement {
  const { requests, chats } = useApp();
  return (
    <Page title="Requests">
      {requests.length === 0 && (
        <Empty icon={Inbox} title="Nothing is waiting for you">
          A change that needs your approval appears here and in the tray. Past decisions are in{' '}
          <a href="#activity">Activity</a>.
        </Empty>
      )}
      {requests.map((request) => {
        const chat = chats.find(({ id }) => id === request.chatId);
        return (
          <div key={request.id} className="stack">
            <p className="muted clipped">
              From {chat ? <a href={`#chat/${chat.id}`}>{chat.title}</a> : request.askedBy}
            </p>
            <RequestCard request={request} />
          </div>
        );
      })}
    </Page>
  );
}

/** Where the tray and notifications point: the card's chat if it has one, else the list. */
export function RevealRequest({ id }: { id?: string }): null {
  useEffect(() => {
    const chatId = useApp.getState().requests.find((request) => request.id === id)?.chatId;
    go(chatId ? 'chat' : 'requests', chatId);
  }, [id]);
  return null;
}
