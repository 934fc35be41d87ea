import { join } from 'node:path';
import type { Options } from 'conf';
import { messageOf } from '../contract/format.ts';
import type { Json } from '../contract/result.ts';
import { type Settings, settingsSchema } from '../contract/settings.ts';
import { describeIssues } from '../support/errors.ts';

/** electron-store in the app, and its base library `conf` on the command line. */
export type OpenStore = (options: Options<Json>) => { store: Json };

/** settings.json. It is read afresh on each use, so an edit by hand or by another process counts at once. */
export class SettingsFile {
  readonly path: string;
  readonly #file: { store: Json };
  onWrite = (): void => {};

  constructor(home: string, openStore: OpenStore) {
    this.path = join(home, 'settings.json');
    this.#file = openStore({ cwd: home, configName: 'settings', configFileMode: 0o600, deserialize: this.#parse });
  }

  read(): Settings {
    const parsed = settingsSchema.safeParse(this.#file.store);
    if (!parsed.success) throw this.#unusable(describeIssues(parsed.error));
    return parsed.data;
  }

  /** For what has to go on with a broken file. Whatever calls `read` next reports it. */
  readIfSound(): Settings | undefined {
    try {
      return this.read();
    } catch {
      return undefined;
    }
  }

  /** Replaces the given top-level keys and leaves the rest of the file as it is. */
  update(changes: Partial<Settings>): void {
    const next = { ...this.#file.store, ...changes };
    const parsed = settingsSchema.safeParse(next);
    if (!parsed.success) throw new Error(`That setting was not saved. ${describeIssues(parsed.error)}.`);
    this.#file.store = next;
    this.onWrite();
  }

  #parse = (text: string): Json => {
    let value: unknown;
    try {
      // trim() also drops a byte order mark.
      value = JSON.parse(text.trim() || '{}');
    } catch (error) {
      throw this.#unusable(`it is not JSON in UTF-8 (${messageOf(error)})`);
    }
    if (!value || typeof value !== 'object' || Array.isArray(value))
      throw this.#unusable('it does not hold a JSON object');
    return value as Json;
  };

  #unusable(cause: string): Error {
    return new Error(
      `${this.path} cannot be used: ${cause}. Correct the file, or move it away to start from the defaults.`,
    );
  }
}
