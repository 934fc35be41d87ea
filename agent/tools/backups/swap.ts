// Puts restored data in the place of the present data, by renames that can each be taken back.
import { posix } from 'node:path';
import { inspect } from '../../connections/places/disk.ts';
import { at, makeFolders, move, perform, performOne } from '../../connections/places/operations.ts';
import { lineOf } from '../../connections/places/terrain.ts';
import { binFor, makeRoomFor, newBatch, purge, trashBeside } from '../../connections/places/trash.ts';
import type { Server } from '../../connections/server.ts';
import { lines, type Script, sh } from '../../connections/shell/script.ts';
import { isWithin, TRASH } from '../../policy/bounds.ts';
import type { Backup } from './shelf.ts';
import type { Subject } from './subjects.ts';

/** The folder itself stays, since it may be a mount point, or mounted into a container. */
const moveContents = (from: string, to: string): Script => sh`enter ${to}; enter ${from}
  find . -mindepth 1 -maxdepth 1 ! -name ${TRASH} -exec mv -n -t ${to} {} + || exit
  [ -z "$(find . -mindepth 1 -maxdepth 1 ! -name ${TRASH})" ] || fail "Not all could be moved."`;

interface Slot {
  path: string;
  trash: string;
  /** Where the backup is unpacked, on the same file system. */
  stage: string;
  bin: string;
}

export class Swap {
  readonly #server: Server;
  readonly #slots: Slot[];
  readonly #waysBack: Script[] = [];
  readonly #kept: string[];

  /** `kept` lie within the paths, and stay as they are. */
  constructor({ terrain, spot }: Subject, paths: string[], kept: string[]) {
    this.#kept = kept;
    const batch = newBatch();
    this.#server = terrain.server;
    this.#slots = paths.map((path, position) => {
      const trash = spot?.trash ?? trashBeside(path);
      return {
        path,
        trash,
        stage: posix.join(trash, `${batch}-restoring-${position}`),
        bin: binFor(path, trash, batch),
      };
    });
  }

  /** Where the present data goes. */
  get bins(): string[] {
    return this.#slots.map(({ bin }) => bin);
  }

  /** Touches nothing that is in use. */
  async unpack(backup: Backup, signal: AbortSignal): Promise<void> {
    for (const { path, trash, stage } of this.#slots) {
      await performOne(this.#server, lines([makeFolders(lineOf(trash).slice(1)), makeRoomFor(posix.join(stage, 'x'))]));
      await backup.restic.extract(backup, path, stage, { signal });
      if (!(await inspect(this.#server, [stage + path])).size)
        throw new Error(`That backup does not hold ${path}, so nothing was changed.`);
    }
  }

  async forward(): Promise<void> {
    for (const { path, stage, bin } of this.#slots) {
      const entries = await inspect(this.#server, [path, stage + path]);
      const areFolders = [path, stage + path].every((each) => entries.get(each)?.type === 'folder');
      const shift = areFolders ? moveContents : move;
      await performOne(
        this.#server,
        lines([
          makeFolders(lineOf(posix.dirname(path)).slice(1)),
          makeRoomFor(areFolders ? posix.join(bin, 'x') : bin),
        ]),
      );
      for (const [from, to] of [...(entries.has(path) ? [[path, bin] as const] : []), [stage + path, path] as const]) {
        // A folder's contents may have gone only in part, so its way back counts from the start.
        if (areFolders) this.#waysBack.push(shift(to, from));
        await performOne(this.#server, shift(from, to));
        if (!areFolders) this.#waysBack.push(shift(to, from));
      }
      for (const kept of this.#kept.filter((each) => isWithin(each, path))) {
        const inBin = bin + kept.slice(path.length);
        // An old copy of it has just come out of the backup, at most.
        await performOne(
          this.#server,
          lines([
            makeFolders(lineOf(posix.dirname(kept)).slice(1)),
            sh`${at(inBin)}; exists "$it" || exit; ${at(kept)}; rm -rf --one-file-system "$it"`,
            move(inBin, kept),
          ]),
        );
        this.#waysBack.push(move(kept, inBin));
      }
    }
  }

  async back(): Promise<void> {
    for (const operation of this.#waysBack.splice(0).reverse()) await performOne(this.#server, operation);
  }

  async tidy(): Promise<void> {
    await perform(
      this.#server,
      this.#slots.flatMap(({ stage, trash }) => [
        sh`${at(stage)}; chmod -R u+w "$it"; rm -rf --one-file-system "$it"`,
        purge(trash),
      ]),
    );
  }
}
