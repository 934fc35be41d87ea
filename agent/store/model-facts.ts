import type { ModelFacts } from '../contract/providers.ts';
import type { Database } from './database.ts';

/** What providers last said of their models, so that the window can show it without asking them. */
export class KnownModels {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  keep(address: string, models: ModelFacts[]): void {
    this.#database.transaction(() => {
      for (const facts of models)
        this.#database.run(
          'INSERT OR REPLACE INTO model_facts VALUES (?, ?, ?, ?)',
          address,
          facts.id,
          Date.now(),
          JSON.stringify(facts),
        );
    });
  }

  find(address: string, id: string, since = 0): ModelFacts | undefined {
    return this.#database.documents<ModelFacts>(
      'SELECT body FROM model_facts WHERE address = ? AND id = ? AND at >= ?',
      address,
      id,
      since,
    )[0];
  }
}
