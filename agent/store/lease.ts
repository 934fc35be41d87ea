import { errorCode } from '../support/errors.ts';
import type { Database } from './database.ts';
import { newId } from './ids.ts';

const RENEW_MS = 20_000;
const LAPSE_MS = 90_000;

/** For a WHERE clause: rows whose process went away in the middle of its work. */
export const ORPHANED = 'owner IS NOT NULL AND owner NOT IN (SELECT id FROM owners)';

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** This process's claim on the turns, cards and changes that it has under way. */
export class Lease {
  readonly owner = newId();
  readonly #database: Database;
  readonly #renewal: NodeJS.Timeout;
  /** On a full disk, that happens between two calls of `dropDeadOwners`. */
  #hasDropped = false;

  constructor(database: Database) {
    this.#database = database;
    // A process id can come round again after a reboot, so old leases go too. Only here, at the
    // start: a running process that has just woken from sleep would find every lease lapsed.
    database.run('DELETE FROM owners WHERE renewed_at < ?', Date.now() - LAPSE_MS);
    this.#renew();
    this.#renewal = setInterval(() => database.eventually('lease', () => this.#renew()), RENEW_MS).unref();
  }

  /** Drops the leases of processes that are gone, and says whether there were any. */
  dropDeadOwners(): boolean {
    const dead = this.#database
      .all<{ id: string; pid: number }>('SELECT id, pid FROM owners')
      .filter(({ pid }) => !isAlive(pid));
    for (const { id } of dead) this.#drop(id, `lease of ${id}`);
    const hasDropped = this.#hasDropped;
    this.#hasDropped = false;
    return hasDropped;
  }

  release(): void {
    clearInterval(this.#renewal);
    this.#drop(this.owner, 'lease');
  }

  #drop(owner: string, key: string): void {
    this.#database.eventually(key, () => {
      this.#database.run('DELETE FROM owners WHERE id = ?', owner);
      this.#hasDropped = true;
    });
  }

  #renew(): void {
    this.#database.run('INSERT OR REPLACE INTO owners VALUES (?, ?, ?)', this.owner, process.pid, Date.now());
  }
}
