import './chat.css';
import { Trash2 } from 'lucide-react';
import { type ReactElement, useEffect } from 'react';
import type { Chat, Turn } from '../../agent/contract/turn.ts';
import { RequestCard } from '../requests/request-card.tsx';
import { useApp } from '../state/app.ts';
import { act, showFailure } from '../state/bridge.ts';
import { dropDraft } from '../state/drafts.ts';
import { openChat, useOpenChat } from '../state/open-chat.ts';
import { Confirm, IconButton } from '../ui/inputs.tsx';
import { PageHeader } from '../ui/layout.tsx';
import { FirstRun } from '../welcome/first-run.tsx';
import { Suggestions } from '../welcome/suggestions.tsx';
import { Composer } from './composer.tsx';
import { TurnView } from './turn-view.tsx';

const NO_TURNS: Turn[] = [];

function DeleteChat({ id }: Chat): ReactElement {
  const remove = (): void => {
    act('chat.delete', { id });
    dropDraft(id);
  };
  return (
    <Confirm question="Delete this chat? Its changes stay in Activity." action="Delete" onConfirm={remove}>
      <IconButton icon={Trash2} label="Delete chat" />
    </Confirm>
  );
}

function Transcript({ chat, turns }: { chat: Chat; turns: Turn[] }): ReactElement {
  const requests = useApp((app) => app.requests).filter(({ chatId }) => chatId === chat.id);
  return (
    <div className="scroller transcript">
      <div className="column" role="log" aria-label="Conversation">
        {turns.map((turn) => (
          <TurnView key={turn.id} turn={turn} isLatest={turn === turns.at(-1)} />
        ))}
        {requests.map((request) => (
          <RequestCard key={request.id} request={request} />
        ))}
      </div>
    </div>
  );
}

export function ChatScreen({ id }: { id?: string }): ReactElement {
  const chat = useApp((app) => app.chats.find((candidate) => candidate.id === id));
  const hasModel = useApp((app) => app.settings.model !== undefined);
  const turns = useOpenChat((open) => (chat && open.id === chat.id ? open.turns : NO_TURNS));
  // Also when its entry changes: a terminal may be at work in it, and sends no events here.
  useEffect(() => void (chat && openChat(chat.id).catch(showFailure)), [chat]);

  if (!chat && !hasModel) return <FirstRun />;
  return (
    <>
      <PageHeader title={chat?.title ?? 'New chat'} controls={chat && <DeleteChat {...chat} />} />
      {/* Drawn anew for each question, which scrolls to it. */}
      {chat ? <Transcript key={`${chat.id} ${turns.length}`} chat={chat} turns={turns} /> : <Suggestions />}
      <Composer chat={chat} turns={turns} />
    </>
  );
}
