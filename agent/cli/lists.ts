import { type Answer, requestTitle } from '../contract/change.ts';
import type { Steward } from '../steward.ts';
import { requestText } from './render.ts';
import { printAside, printJson, printOut, printTable, terminalUser } from './terminal.ts';

export interface ListOptions {
  json?: boolean;
}

const localTime = (at: number): string => new Date(at).toLocaleString('sv').slice(0, 16);

function list<Item>(items: Item[], { json }: ListOptions, row: (item: Item) => string[], whenEmpty: string): void {
  if (json) items.forEach(printJson);
  else printTable(items.map(row), whenEmpty);
}

export const listTools = ({ toolbox }: Steward, options: ListOptions): void =>
  list(toolbox.listing(), options, ({ name, family, tier, description }) => [name, family, tier, description], '');

export const listConnections = ({ settings }: Steward, options: ListOptions): void =>
  list(
    settings.read().connections,
    options,
    ({ name, kind, address, sudo }) => [name, kind, address, sudo ? 'sudo' : ''],
    'Steward looks after this computer only. "steward connect ssh NAME USER@HOST" adds a server.',
  );

export const listChats = ({ chats }: Steward, options: ListOptions): void =>
  list(
    chats.list(),
    options,
    ({ id, updatedAt, running, title }) => [id, localTime(updatedAt), running ? `${title} (running)` : title],
    'There are no chats yet.',
  );

export const listAudit = ({ audit }: Steward, options: ListOptions & { limit: number }): void =>
  list(
    audit.list(options.limit),
    options,
    (entry) => [
      localTime(entry.at),
      entry.title,
      entry.tool,
      `asked by ${entry.askedBy}`,
      `${entry.decision} by ${entry.decidedBy}`,
      entry.outcome?.replace('_', ' ') ?? entry.reason ?? '',
    ],
    'Nothing has been changed, refused or declined yet.',
  );

export function listRequests({ requests }: Steward, { json }: ListOptions): void {
  const pending = requests.pending();
  if (pending.length === 0 && !json) printAside('Nothing is waiting for an answer.');
  for (const request of pending) {
    if (json) printJson(request);
    else printOut(requestText(request));
  }
}

export function answerRequest({ requests }: Steward, id: string, answer: Answer): void {
  const request = requests.answer(id, { answer, by: terminalUser() });
  printOut(`${answer.type === 'approve' ? 'Approved' : 'Declined'}: ${requestTitle(request)}`);
}
