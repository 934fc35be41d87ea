// Changing a server's files. No operation writes over anything that it has not put in the trash first.
import { posix } from 'node:path';
import type { Server } from '../server.ts';
import { lines, outlastingTheLink, print, type Script, sh, verbatim } from '../shell/script.ts';
import { FILE_RIGHTS } from './disk.ts';

export const LONG_WORK_SECONDS = 24 * 3600;

/**
 * `enter` fails if a link has taken a folder's place since its path was checked, and the rest acts from within it.
 * What root makes goes to the owner of its folder. `mv -n` can succeed without moving anything, so its work is checked.
 */
const FUNCTIONS = sh`me=$(id -u)
fail() { printf '%s\n' "$1" >&2; exit 1; }
exists() { [ -e "$1" ] || [ -L "$1" ]; }
enter() { cd -P "$1" && [ "$PWD" = "$1" ] || fail "$1 is gone, or has become a link."; }
adopt() { [ "$me" != 0 ] || chown -h --reference=. "$1" || :; }
settle() { mv -nT "$1" "$2" && ! exists "$1" || fail "It was left where it is, and nothing was overwritten."; }
drafting() { draft=./.steward-draft-$$; ! exists $draft || fail "$draft is in the way."; trap 'rm -rf $draft' EXIT; }`;

/** Enters a path's folder, and sets $it to the path from there. */
export const at = (path: string): Script => sh`enter ${posix.dirname(path)}; it=${`./${posix.basename(path)}`}`;

export const makeFolders = (folders: string[]): Script =>
  lines(folders.map((folder) => sh`${at(folder)}; [ -d "$it" ] || { mkdir "$it" || exit; adopt "$it"; }`));

export const removeEmptyFolders = (folders: string[]): Script =>
  sh`${lines(folders.map((folder) => sh`( ${at(folder)}; rmdir "$it" ) 2>/dev/null`))}
  :`;

export const move = (from: string, to: string): Script => sh`${at(from)}; ${at(to)}; settle ${from} "$it"`;

/** A copy appears whole, or not at all. */
export const copy = (from: string, to: string): Script =>
  sh`${at(from)}; ${at(to)}; drafting; cp -aT ${from} $draft && settle $draft "$it"`;

export const create = (path: string, text: string): Script =>
  sh`${at(path)}; drafting; set -C; ${print(text)} >$draft && adopt $draft && settle $draft "$it"`;

/** At one stroke, with the mode and the owner that it had. */
export const replace = (path: string, text: string): Script =>
  sh`${at(path)}; drafting; umask 077; set -C
  ${print(text)} >$draft && cp -aT --attributes-only "$it" $draft && touch $draft && sync $draft || exit
  [ "$(stat -c %u:%g "$it")" = "$(stat -c %u:%g $draft)" ] || fail "It belongs to another account, and keeping it so takes root."
  mv -fT $draft "$it"`;

export const moveOver = (from: string, to: string): Script => sh`${at(from)}; ${at(to)}; mv -fT ${from} "$it"`;

/** Byte for byte, and not as two names of one file. */
export const requireSame = (path: string, other: string): Script =>
  sh`[ -f ${other} ] && [ ! -L ${other} ] && [ ! ${path} -ef ${other} ] && cmp -s ${path} ${other} ||
  fail ${verbatim(`It is no longer a copy of ${other}.`)}`;

export const withFunctions = (script: Script): Script => lines([FUNCTIONS, script]);

/** Carries out each operation, whatever becomes of the others. Returns why each failed, or undefined where it did not. */
export async function perform(server: Server, operations: Script[]): Promise<(string | undefined)[]> {
  const each = operations.map(
    (operation) => sh`said=$(exec 2>&1; ${operation}
    ) && printf 'done\0' || printf '%.300s.\0' "$said"`,
  );
  const { stdout } = await server.shell.run(outlastingTheLink(withFunctions(lines(each))), {
    as: FILE_RIGHTS,
    seconds: LONG_WORK_SECONDS,
  });
  const said = stdout.split('\0').slice(0, -1);
  return operations.map((_, position) =>
    said[position] === 'done'
      ? undefined
      : (said[position] ?? 'It was not reached.').replace(/\s+/g, ' ').replace(/\.+$/, '.'),
  );
}

export async function performOne(server: Server, operation: Script): Promise<void> {
  const [failure] = await perform(server, [operation]);
  if (failure) throw new Error(failure);
}
