import type { Usage } from '../contract/turn.ts';
import type { Database } from './database.ts';
import { newId } from './ids.ts';

const utcDay = (): string => new Date().toISOString().slice(0, 10);

/** The tokens of each day in UTC, from every chat and process. Deleting a chat gives none back. */
export class UsageLedger {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  add(usage: Usage): void {
    this.#database.eventually(`usage ${newId()}`, () => this.#add(usage));
  }

  #add({ input, output, cached, cost, estimated }: Usage): void {
    this.#database.run(
      `INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         input = input + excluded.input, output = output + excluded.output, cached = cached + excluded.cached,
         cost = cost + excluded.cost, estimated = max(estimated, excluded.estimated)`,
      utcDay(),
      ...[input, output, cached].map(Math.round),
      cost ?? 0,
      Number(Boolean(estimated)),
    );
  }

  today(): Usage {
    const row = this.#database.get<Record<keyof Usage, number>>('SELECT * FROM usage WHERE day = ?', utcDay());
    const { input = 0, output = 0, cached = 0, cost, estimated } = row ?? {};
    return { input, output, cached, cost: cost || undefined, estimated: Boolean(estimated) };
  }
}
