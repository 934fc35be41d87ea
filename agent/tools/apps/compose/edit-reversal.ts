import { posix } from 'node:path';
import { withFunctions } from '../../../connections/places/operations.ts';
import { binFor, makeRoomFor, newBatch, purge, TRASH_DAYS, trashBeside } from '../../../connections/places/trash.ts';
import { readText } from '../../../connections/shell/files.ts';
import { print, sh } from '../../../connections/shell/script.ts';
import { digestOf } from '../../../support/json.ts';
import { plainText } from '../../line-ends.ts';
import type { ApplyContext, Reversal, Verdict } from '../../tool.ts';
import { assignmentsIn } from './compose-text.ts';
import { planRevision, projectOf, type Rollout } from './revision.ts';
import { rollOut } from './rollout.ts';

interface EditWayBack {
  kind: 'app edit';
  server: string;
  project: string;
  path: string;
  /** The earlier file may hold secrets, so it stays on its server. */
  bin: string;
  /** A digest of the file as the edit left it. */
  after: string;
}

/** Rolls out an edit of a Compose file, and keeps the earlier file for Undo. */
export async function rollOutEdit(rollout: Rollout, context: ApplyContext): Promise<Verdict> {
  const { project, file } = rollout;
  const before = file && project.texts.get(file.path);
  if (!file || before === undefined || before === file.text) return rollOut(rollout, context);

  const { server } = project.site;
  const { stdout: folder } = await project.run(sh`cd -P ${posix.dirname(file.path)} && printf %s "$PWD"`);
  const path = posix.join(folder, posix.basename(file.path));
  const bin = binFor(path, trashBeside(path), newBatch());
  const kept = await project.run(
    withFunctions(sh`( ${purge(trashBeside(path))} ); ${makeRoomFor(bin)}; umask 077; ${print(before)} >${bin}`),
  );
  if (kept.status === 0)
    context.leaveWayBack<EditWayBack>({
      kind: 'app edit',
      server: server.name,
      project: project.name,
      path: file.path,
      bin,
      after: digestOf(file.text),
    });
  const verdict = await rollOut(rollout, context);
  if ((await project.run(sh`cmp -s ${file.path} ${bin}`)).status === 0) context.leaveWayBack(undefined);
  return verdict;
}

export const editReversal: Reversal<EditWayBack, Rollout> = {
  kind: 'app edit',
  async prepare({ server: serverName, project: name, path, bin, after }, context) {
    const server = context.homelab.server(serverName);
    const app = (await context.homelab.appsOn(server)).find(({ project }) => project === name);
    if (!app) throw new Error(`That cannot be undone: ${name} is no longer on ${server.title}.`);
    const project = await projectOf(app, context);
    if (digestOf(project.texts.get(path) ?? '') !== after)
      throw new Error(`That cannot be undone: ${path} has been changed since.`);
    const text = await readText(server.shell, bin, 'root if allowed');
    if (text === undefined)
      throw new Error(
        `That cannot be undone: the earlier file is no longer in the trash, which keeps it for ${TRASH_DAYS} days.`,
      );
    for (const assignment of assignmentsIn(plainText(text))) context.redactor.environment(assignment);
    return planRevision({ project, file: { path, text: plainText(text) } }, context);
  },
  apply: rollOut,
};
