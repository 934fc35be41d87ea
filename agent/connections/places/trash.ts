// A trash holds one folder for each change, and in that the files under the paths that they had.
import { posix } from 'node:path';
import { isWithin, TRASH } from '../../policy/bounds.ts';
import { newId } from '../../store/ids.ts';
import { lines, type Script, sh } from '../shell/script.ts';
import { at } from './operations.ts';
import { lineOf } from './terrain.ts';

export const TRASH_DAYS = 30;

export const newBatch = (): string => `${new Date().toISOString().slice(0, 19).replaceAll(':', '')}Z-${newId()}`;

/** For what is in no Place, such as a volume. */
export const trashBeside = (path: string): string => posix.join(posix.dirname(path), TRASH);

export const binFor = (path: string, trash: string, batch: string): string =>
  posix.join(trash, batch, posix.relative(posix.dirname(trash), path));

const trashOf = (bin: string): string => lineOf(bin).find((part) => posix.basename(part) === TRASH) as string;

/** The folders from the trash down to a bin's own. */
export const scaffoldOf = (bin: string): string[] =>
  lineOf(posix.dirname(bin)).filter((part) => isWithin(part, trashOf(bin)));

/** They are private, since the folders that hid a file from others do not come along. */
export function makeRoomFor(bin: string): Script {
  const [trash = '', ...inner] = scaffoldOf(bin);
  return lines([
    // Whoever may delete in its folder has to be able to use it, whoever made it.
    sh`${at(trash)}; [ -d "$it" ] || { mkdir -m "$(stat -c %a .)" "$it" || exit; adopt "$it"; }`,
    ...inner.map((folder) => sh`${at(folder)}; [ -d "$it" ] || mkdir -m 700 "$it" || exit`),
  ]);
}

export const purge = (trash: string, days = TRASH_DAYS): Script => sh`[ -d ${trash} ] || exit 0; enter ${trash}
  find . -mindepth 1 -maxdepth 1 -name '2*Z-*' ${days ? sh`-mmin +${days * 24 * 60}` : []} -exec rm -rf --one-file-system {} + || exit
  rmdir ${trash} 2>/dev/null || :`;
