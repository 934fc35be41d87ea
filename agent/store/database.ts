import { DatabaseSync, type SQLInputValue } from 'node:sqlite';
import { messageOf } from '../contract/format.ts';
import { MIGRATIONS } from './migrations.ts';

/** steward.db. The app and any number of command lines may have it open at once. */
export class Database {
  readonly #sqlite: DatabaseSync;

  constructor(path: string) {
    try {
      this.#sqlite = new DatabaseSync(path, { timeout: 10_000 });
      this.#migrate();
    } catch (error) {
      throw new Error(
        `${path} cannot be opened: ${messageOf(error)}. It was left as it is. ` +
          'To start again without your chats and audit log, move it away.',
      );
    }
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#sqlite.prepare(sql).all(...values) as Row[];
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#sqlite.prepare(sql).get(...values) as Row | undefined;
  }

  /** The `body` column of each row, parsed. */
  documents<Document>(sql: string, ...values: SQLInputValue[]): Document[] {
    return this.all<{ body: string }>(sql, ...values).map(({ body }) => JSON.parse(body));
  }

  run(sql: string, ...values: SQLInputValue[]): { changes: number; id: number } {
    const { changes, lastInsertRowid } = this.#sqlite.prepare(sql).run(...values);
    return { changes: Number(changes), id: Number(lastInsertRowid) };
  }

  transaction<Value>(work: () => Value): Value {
    this.#sqlite.exec('BEGIN IMMEDIATE');
    try {
      const value = work();
      this.#sqlite.exec('COMMIT');
      return value;
    } finally {
      if (this.#sqlite.isTransaction) this.#sqlite.exec('ROLLBACK');
    }
  }

  /** Differs from its last value whenever another process has written. */
  get foreignWrites(): number {
    return this.#pragma('data_version');
  }

  close(): void {
    this.#sqlite.close();
  }

  #pragma(name: string): number {
    return this.get<Record<string, number>>(`PRAGMA ${name}`)?.[name] ?? 0;
  }

  #migrate(): void {
    if (this.#pragma('user_version') > MIGRATIONS.length) {
      throw new Error('a newer Steward wrote it, so update this one');
    }
    this.#sqlite.exec('PRAGMA journal_mode = WAL');
    if (this.#pragma('user_version') === MIGRATIONS.length) return;
    this.transaction(() => {
      // Read again under the lock: another process may have been quicker.
      for (const step of MIGRATIONS.slice(this.#pragma('user_version'))) this.#sqlite.exec(step);
      this.#sqlite.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }
}
