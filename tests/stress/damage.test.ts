import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runCli } from '../support/cli.ts';
import { scratchFolder } from '../support/steward.ts';
import { startApp } from './app.ts';
import { drawsFor } from './seeded.ts';

const PAGE = 4096;
const draws = drawsFor('damage');
const noise = (length) => Buffer.alloc(length, draws.word());

/** A data folder with some chats. After a kill, part of them is still in the database's log. */
async function usedHome(ending = 'quit') {
  const home = scratchFolder();
  for (const how of new Set(['quit', ending])) {
    const app = startApp(home);
    for (const text of ['what changed', 'how do I add a server']) await app.ask(text);
    await app[how]();
  }
  return home;
}

async function expectRefused(home, args, cause, names) {
  const contents = () => names.map((name) => readFileSync(join(home, name)).toString('base64'));
  const before = contents();
  const { status, stderr } = await runCli(home, args);
  expect([status, stderr.trim().split('\n')]).toEqual([1, [expect.stringMatching(cause)]]);
  expect(contents().map((content, at) => content === before[at])).toEqual(names.map(() => true));
}

function pageOf(path, table) {
  using sqlite = new DatabaseSync(path, { readOnly: true });
  return (sqlite.prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?').get(table).rootpage - 1) * PAGE;
}

const DAMAGED = /steward\.db.*damaged.*left as it is.*move it away/;
const DAMAGES = {
  'is another kind of file': () => noise(3 * PAGE),
  'has lost its header': (bytes) => bytes.fill(0, 0, 100),
  'is cut short': (bytes) => bytes.subarray(0, PAGE + draws.below(bytes.length - 2 * PAGE)),
  'has noise in its turns': (bytes, path) =>
    bytes.fill(noise(PAGE), pageOf(path, 'turns'), pageOf(path, 'turns') + PAGE),
  'has zeros in its audit log': (bytes, path) => bytes.fill(0, pageOf(path, 'audit'), pageOf(path, 'audit') + PAGE),
};

test.each(Object.entries(DAMAGES))('a database that %s', async (_, damage) => {
  const home = await usedHome();
  const path = join(home, 'steward.db');
  writeFileSync(path, damage(readFileSync(path), path));
  await expectRefused(home, ['ask', 'what changed', '--no-model'], DAMAGED, ['steward.db']);
});

test('a damaged database with a log that a crash has left', async () => {
  const home = await usedHome('kill');
  const path = join(home, 'steward.db');
  writeFileSync(path, DAMAGES['has zeros in its audit log'](readFileSync(path), path));
  await expectRefused(home, ['chats'], DAMAGED, ['steward.db', 'steward.db-wal']);
});

test('a database that is damaged while the app runs', async () => {
  const home = await usedHome();
  const app = startApp(home);
  await app.send('state.get');
  const path = join(home, 'steward.db');
  writeFileSync(path, readFileSync(path).fill(noise(PAGE), PAGE), { flag: 'r+' });
  // Another writer makes the app read the file afresh.
  using sqlite = new DatabaseSync(path);
  sqlite.exec(`PRAGMA application_id = 1`);
  await sleep(2500);
  await expect(app.send('audit.list')).rejects.toThrow(DAMAGED);
});

test('a database from a newer version', async () => {
  const home = await usedHome();
  const sqlite = new DatabaseSync(join(home, 'steward.db'));
  sqlite.exec('CREATE TABLE later (id); PRAGMA user_version = 9999');
  sqlite.close();
  await expectRefused(home, ['chats'], /newer Steward.*left as it is\. Update this Steward\.$/, ['steward.db']);
});

const SETTINGS = JSON.stringify({ readOnly: true, places: [{ name: 'Büro', path: '/srv/büro' }] }, undefined, 2);

test.each([
  ['is cut short', SETTINGS.slice(0, 1 + draws.below(SETTINGS.length - 2)), /not JSON/],
  ['is all zeros', Buffer.alloc(200), /not text in UTF-8/],
  ['has a misspelt key', SETTINGS.replace('readOnly', 'readonly'), /readonly/],
  ['is in UTF-16', Buffer.from(`\uFEFF${SETTINGS}`, 'utf16le'), /not text in UTF-8/],
  ['is in Windows-1252', Buffer.from(SETTINGS, 'latin1'), /not text in UTF-8/],
])('a settings file that %s', async (_, content, cause) => {
  const home = scratchFolder();
  writeFileSync(join(home, 'settings.json'), content);
  const message = new RegExp(`settings\\.json cannot be used: .*${cause.source}.*Correct the file`);
  await expectRefused(home, ['watch', 'on'], message, ['settings.json']);
});
