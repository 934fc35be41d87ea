import type { AuditEntry } from '../contract/change.ts';
import type { Database } from '../store/database.ts';
import { ORPHANED } from '../store/lease.ts';

export type NewAuditEntry = Omit<AuditEntry, 'id' | 'at'>;

/** One entry for every change, refusal and decision. Entries outlive their chats. */
export class AuditLog {
  readonly #database: Database;
  readonly #owner: string;

  constructor(database: Database, owner: string) {
    this.#database = database;
    this.#owner = owner;
  }

  record(entry: NewAuditEntry): number {
    const owner = entry.outcome === 'applying' ? this.#owner : null;
    const body = JSON.stringify({ at: Date.now(), ...entry });
    return this.#database.run('INSERT INTO audit (owner, body) VALUES (?, ?)', owner, body).id;
  }

  conclude(id: number, outcome: AuditEntry['outcome'], outcomeSummary: string): void {
    const patch = JSON.stringify({ outcome, outcomeSummary });
    this.#database.run('UPDATE audit SET owner = NULL, body = json_patch(body, ?) WHERE id = ?', patch, id);
  }

  /** Newest first. */
  list(limit: number): AuditEntry[] {
    const sql = `SELECT json_set(body, '$.id', id) AS body FROM audit ORDER BY id DESC LIMIT ?`;
    return this.#database.documents(sql, limit);
  }

  concludeOrphans(): void {
    for (const { id } of this.#database.all<{ id: number }>(`SELECT id FROM audit WHERE ${ORPHANED}`)) {
      this.conclude(id, 'unknown', 'Steward quit before it had checked this change. Ask how the app is doing now.');
    }
  }
}
