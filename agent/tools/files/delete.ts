import { posix } from 'node:path';
import { z } from 'zod';
import { overPaths } from '../../connections/places/disk.ts';
import { perform } from '../../connections/places/operations.ts';
import { purge } from '../../connections/places/trash.ts';
import type { Server } from '../../connections/server.ts';
import { partOf } from '../../connections/server.ts';
import { sh } from '../../connections/shell/script.ts';
import { formatBytes, formatList, plural } from '../../contract/format.ts';
import type { ToolResult } from '../../contract/result.ts';
import { isWithin, TRASH } from '../../policy/bounds.ts';
import { digestOf } from '../../support/json.ts';
import { eachRecord } from '../../support/records.ts';
import { onServer } from '../inputs.ts';
import { changeTool, type Draft, type ToolContext } from '../tool.ts';
import { factsOf } from '../views.ts';
import { sourcesAt } from './arrange.ts';
import { carryOut } from './carry-out.ts';
import { IN_THE_TRASH, setsShown } from './duplicates.ts';
import { atPath, type Found, folderAt, pathsInput, requireWritable } from './spots.ts';
import { planWork } from './work.ts';

/** A model that has been shown duplicates may list every copy of one. Only what the user has named may be the last. */
async function requireACopyLeft(doomed: Found[], context: ToolContext): Promise<void> {
  const takerOf = (path: string): Found | undefined => doomed.find(({ shown }) => isWithin(path, shown));
  const isAskedFor = (path: string): boolean => context.wasTyped(posix.basename(takerOf(path)?.path ?? path));
  for (const set of setsShown(context)) {
    const going = set.filter(takerOf);
    if (going.every(isAskedFor)) continue;
    const others = await context.places.locate(
      set.filter((path) => !going.includes(path)),
      undefined,
      'itself',
    );
    if (!others.some(({ entry }) => entry?.type === 'file'))
      throw new Error(
        `That would delete the last copy of ${going[0]}. Leave one of ${formatList(going, { limit: 4, or: true })} out, or use remove_duplicates.`,
      );
  }
}

export const deleteFiles = changeTool({
  name: 'delete_files',
  family: 'files',
  tier: 'risky',
  description: 'Move files or folders to the trash.',
  input: z.strictObject({ paths: pathsInput, ...onServer }),
  intents: [
    {
      command: 'delete {path}',
      args: { paths: '{path}' },
      ignoring: ['file', 'folder'],
      findsServer: true,
      phrasings: ['delete', 'remove', 'trash', 'get rid of', 'lösche'].map((verb) => `${verb} {path}`),
    },
  ],
  label: ({ paths }) => `Delete ${formatList([paths].flat(), { limit: 2 })}`,

  async prepare({ paths, server }, context) {
    const doomed = await sourcesAt(paths, server, context);
    const plan = await planWork(
      doomed.map((from) => ({ do: 'trash', from })),
      'Moved to the trash:',
      context.signal,
    );
    await requireACopyLeft(doomed, context);
    return {
      ...plan,
      title: `Delete ${doomed.length > 1 ? plural(doomed.length, 'item') : doomed[0]?.shown}`,
      deletes: true,
      impact: IN_THE_TRASH,
    };
  },
  apply: carryOut,
});

export const emptyTrash = changeTool({
  name: 'empty_trash',
  family: 'files',
  tier: 'risky',
  description: "Empty a Place's trash for good, which frees its space.",
  input: atPath,
  intents: [
    {
      command: 'empty the trash of {path}',
      cues: ['trash|bin'],
      args: { path: '{path}' },
      ignoring: ['of', 'in', 'folder', 'out'],
      findsServer: true,
      phrasings: ['empty', 'clear', 'purge'].flatMap((verb) => [`${verb} trash {path}`, `${verb} {path} trash`]),
    },
  ],
  label: ({ path }) => `Empty the trash of ${path}`,

  async prepare(query, context): Promise<Draft<{ server: Server; trashes: string[]; size: string }> | ToolResult> {
    const folder = await folderAt(query, context);
    requireWritable(folder);
    const { terrain, place } = folder;
    const others = terrain.grounds.filter(({ root, identity }) => identity && root !== place.root);
    // Each file system in a Place has a trash of its own.
    const script = sh`find ${place.root} ${others.map(({ root }) => sh`-samefile ${root} -prune -o`)} -type d -name ${TRASH} -prune -exec du -0sb {} + 2>/dev/null; :`;
    const trashes = new Map<string, number>();
    await eachRecord(overPaths(terrain.server, script, [], context.signal), '\0', (line) =>
      trashes.set(line.slice(line.indexOf('/')), Number.parseInt(line, 10)),
    );
    if (trashes.size === 0) return { summary: `The trash of ${place.name} is empty already.` };
    const size = formatBytes(trashes.values().reduce((sum, bytes) => sum + bytes, 0));
    return {
      title: `Empty the trash of ${place.name}`,
      targets: [partOf(terrain.server, 'place', place.name)],
      details: factsOf({ Server: terrain.server.name, Trash: [...trashes.keys()].join('\n'), Frees: size }),
      deletes: true,
      impact: 'All that is in it is gone for good, and its deletion can no longer be undone.',
      fingerprint: digestOf([...trashes]),
      data: { server: terrain.server, trashes: [...trashes.keys()], size },
    };
  },

  async apply({ server, trashes, size }) {
    const failure = (
      await perform(
        server,
        trashes.map((trash) => purge(trash, 0)),
      )
    ).find(Boolean);
    return failure
      ? { outcome: 'failed', summary: `Not all of it could be deleted. ${failure}` }
      : { outcome: 'verified', summary: `The trash is empty, which has freed ${size}.` };
  },
});
