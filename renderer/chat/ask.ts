import { messageOf } from '../../agent/contract/format.ts';
import type { Mode } from '../../agent/contract/settings.ts';
import { useApp } from '../state/app.ts';
import { send } from '../state/bridge.ts';
import { editDraft, NEW_CHAT, useDrafts } from '../state/drafts.ts';
import { go } from '../state/route.ts';

export const modeOf = (chatId?: string): Mode =>
  (chatId ? useApp.getState().chats.find(({ id }) => id === chatId) : useDrafts.getState()[NEW_CHAT])?.mode ??
  'execute';

/** Asks in a chat, or in a new one. Resolves with whether the question was taken; if not, its box says why. */
export async function ask(text: string, chatId?: string, withoutModel?: boolean): Promise<boolean> {
  const box = chatId ?? NEW_CHAT;
  editDraft(box, { problem: undefined, isReturned: false });
  try {
    go('chat', (await send('chat.send', { chatId, text, mode: modeOf(chatId), withoutModel })).chatId);
    return true;
  } catch (error) {
    editDraft(box, { problem: messageOf(error) });
    return false;
  }
}
