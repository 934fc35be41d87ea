import { create } from 'zustand';
import type { AppState } from '../../agent/contract/state.ts';
import type { Chat } from '../../agent/contract/turn.ts';
import { useApp } from './app.ts';

/** The search reaches the others. */
export const LISTED = 100;

/** Pinned ones first. A job's runs are under Jobs, where they crowd nothing out. */
export function ownChats({ chats, jobRuns }: Pick<AppState, 'chats' | 'jobRuns'>): Chat[] {
  const runs = new Set(jobRuns.map(({ chatId }) => chatId));
  return chats.filter(({ id, pinned }) => pinned || !runs.has(id)).sort((a, b) => Number(b.pinned) - Number(a.pinned));
}

/** The chat that the arrow keys have reached. */
export const useWalk = create<{ chat?: Chat }>(() => ({}));

export const endWalk = (): void => useWalk.setState({ chat: undefined });

export function walk(step: 1 | -1, from: Chat | undefined): void {
  const chats = ownChats(useApp.getState()).slice(0, LISTED);
  const at = chats.findIndex(({ id }) => id === (useWalk.getState().chat ?? from)?.id);
  useWalk.setState({ chat: chats[at < 0 ? 0 : (at + step + chats.length) % chats.length] });
}
