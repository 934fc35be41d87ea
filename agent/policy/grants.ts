import type { Plan } from '../contract/change.ts';
import { targetName } from '../contract/result.ts';
import type { Grant } from '../contract/settings.ts';
import type { HeldGrant } from './decide.ts';

/** What "allow for this chat" has allowed. Held in memory only, so it ends when Steward does. */
export class ChatGrants {
  readonly #byChat = new Map<string, HeldGrant[]>();

  allow(chatId: string, { tool, targets }: Plan): void {
    const added = targets.map((target) => ({ tool, target: targetName(target), source: 'a grant for this chat' }));
    this.#byChat.set(chatId, [...(this.#byChat.get(chatId) ?? []), ...added]);
  }

  forget(chatId: string): void {
    this.#byChat.delete(chatId);
  }

  /** The standing grants from Settings, and those of the chat if there is one. */
  heldBy(chatId: string | undefined, standing: Grant[]): HeldGrant[] {
    const own = chatId ? (this.#byChat.get(chatId) ?? []) : [];
    return [...own, ...standing.map((grant) => ({ ...grant, source: 'a grant in Settings' }))];
  }
}
