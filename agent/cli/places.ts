import { type Command, Option } from 'commander';
import { THIS_COMPUTER } from '../contract/names.ts';
import { placeSchema } from '../contract/settings.ts';
import type { Steward } from '../steward.ts';
import { describeIssues, UsageError } from '../support/errors.ts';
import { typedPath } from '../support/paths.ts';
import type { ListOptions } from './lists.ts';
import { printAside, printJson } from './terminal.ts';

interface PlaceOptions extends ListOptions {
  server?: string;
  writable?: boolean;
  closed?: boolean;
}

export const withPlaceOptions = (command: Command): Command =>
  command
    .option('--server <name>', 'the server that holds it (default: this computer)')
    .option('--writable', 'let Steward change it')
    .addOption(new Option('--closed', 'keep Steward out of it').conflicts('writable'));

/** The same name and folder again sets its access anew. */
export async function addPlace(
  { places, homelab }: Steward,
  name: string,
  path: string,
  { server = THIS_COMPUTER, writable, closed, json }: PlaceOptions,
): Promise<void> {
  const isHere = homelab.server(server).name === THIS_COMPUTER;
  const access = closed ? 'closed' : writable ? 'writable' : 'read-only';
  const parsed = placeSchema.safeParse({ name, server, path: isHere && path.trim() ? typedPath(path) : path, access });
  if (!parsed.success) throw new UsageError(`${describeIssues(parsed.error)}.`);
  const before = places.named(name);
  const checked = await places.checked(parsed.data, before?.name);
  const isSame = before?.path === checked.path && before.server === checked.server;
  const place = await places.save(checked, isSame ? before.name : undefined);
  if (json) printJson(place);
  else printAside(`${place.name} is a ${place.access} Place: ${place.path} on ${place.server}.`, 'green');
}

export function removePlace({ places }: Steward, name: string): void {
  places.remove(name);
  printAside(`${name.trim()} is no longer a Place. Its folder was not touched.`);
}
