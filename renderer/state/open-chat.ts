import { create } from 'zustand';
import { foldTurn, type TurnEvent } from '../../agent/contract/events.ts';
import type { Turn } from '../../agent/contract/turn.ts';
import { send } from './bridge.ts';

type Numbered = TurnEvent & { seq: number };

interface OpenChat {
  id?: string;
  turns: Turn[];
  /** The last event that `turns` holds. */
  seq: number;
}

export const useOpenChat = create<OpenChat>(() => ({ turns: [], seq: 0 }));

/** Events that arrive while a snapshot is on its way. */
let arrivedMeanwhile: Numbered[] | undefined;

function folded(chat: OpenChat, event: Numbered): OpenChat {
  if (event.chatId !== chat.id || event.seq <= chat.seq) return chat;
  const next = (turns: Turn[]): OpenChat => ({ id: chat.id, turns, seq: event.seq });
  if (event.type === 'turn.started') return next([...chat.turns, event.turn]);
  if (event.type === 'turn.ended' && event.returnedQuestion)
    return next(chat.turns.filter(({ id }) => id !== event.turnId));
  return next(chat.turns.map((turn) => (turn.id === event.turnId ? foldTurn(turn, event) : turn)));
}

export function follow(event: Numbered): void {
  arrivedMeanwhile?.push(event);
  useOpenChat.setState((chat) => folded(chat, event));
}

/** Loads a chat as it stands, running or not, and follows on from there. */
export async function openChat(id: string): Promise<void> {
  const events: Numbered[] = [];
  arrivedMeanwhile = events;
  const snapshot = await send('chat.open', { id });
  if (arrivedMeanwhile !== events) return;
  arrivedMeanwhile = undefined;
  useOpenChat.setState(events.reduce<OpenChat>(folded, { id, ...snapshot }));
}
