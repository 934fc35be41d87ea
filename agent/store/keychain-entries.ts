import { hash } from 'node:crypto';
import type { Database } from './database.ts';

/** An account's name can hold an address that is as good as a password. */
const digestOf = (account: string): string => hash('sha256', account);

/** Which accounts Steward has given to the keychain. A locked one answers as if it held none of them. */
export class KeychainEntries {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  has(account: string): boolean {
    return this.#database.get('SELECT 1 FROM keychain_entries WHERE digest = ?', digestOf(account)) !== undefined;
  }

  add(account: string): void {
    this.#database.run('INSERT OR IGNORE INTO keychain_entries VALUES (?)', digestOf(account));
  }

  delete(account: string): void {
    this.#database.run('DELETE FROM keychain_entries WHERE digest = ?', digestOf(account));
  }
}
