import type { KeyPlace } from '../contract/state.ts';

/** The part of keytar that Steward uses. */
export interface Keychain {
  getPassword(service: string, account: string): Promise<string | null>;
  setPassword(service: string, account: string, password: string): Promise<void>;
  deletePassword(service: string, account: string): Promise<boolean>;
}

const SERVICE = 'Steward';

/** Loaded on first use: keytar is optional, and its import fails where libsecret is missing. */
export const systemKeychain = async (): Promise<Keychain> => (await import('keytar')).default;

/** Secrets go to the OS keychain. Where there is none they last until Steward quits, and never touch the disk. */
export class Secrets {
  readonly #untilQuit = new Map<string, string>();
  readonly #keychain: () => Promise<Keychain>;
  readonly #onKnown: (secret: string) => void;

  constructor(keychain: () => Promise<Keychain>, onKnown: (secret: string) => void) {
    this.#keychain = keychain;
    this.#onKnown = onKnown;
  }

  async get(account: string, variable?: string): Promise<{ value?: string; place: KeyPlace }> {
    const found = await this.#find(account, variable);
    if (found.value) this.#onKnown(found.value);
    return found;
  }

  async set(account: string, value: string): Promise<KeyPlace> {
    try {
      await (await this.#keychain()).setPassword(SERVICE, account, value);
      this.#untilQuit.delete(account);
      return 'keychain';
    } catch {
      this.#untilQuit.set(account, value);
      return 'memory';
    }
  }

  async remove(account: string): Promise<void> {
    this.#untilQuit.delete(account);
    if (await this.#fromKeychain(account)) await (await this.#keychain()).deletePassword(SERVICE, account);
  }

  async #find(account: string, variable?: string): Promise<{ value?: string; place: KeyPlace }> {
    const fromVariable = variable && process.env[variable]?.trim();
    if (fromVariable) return { value: fromVariable, place: 'variable' };
    if (this.#untilQuit.has(account)) return { value: this.#untilQuit.get(account), place: 'memory' };
    const value = await this.#fromKeychain(account);
    return value ? { value, place: 'keychain' } : { place: 'none' };
  }

  #fromKeychain(account: string): Promise<string | null> {
    return this.#keychain()
      .then((keychain) => keychain.getPassword(SERVICE, account))
      .catch(() => null);
  }
}
