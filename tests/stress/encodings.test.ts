import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { terminalPorts } from '../../agent/cli/ports.ts';
import { SettingsFile } from '../../agent/host/settings-file.ts';
import { useServer } from '../support/servers.ts';
import { scratchFolder } from '../support/steward.ts';

const withCrlf = (text) => text.replaceAll('\n', '\r\n');
const FORMS = {
  'LF, the clean form': (text) => text,
  CRLF: withCrlf,
  'a byte order mark': (text) => `\uFEFF${text}`,
  'a byte order mark and CRLF': (text) => `\uFEFF${withCrlf(text)}`,
  'mixed line ends': (text) => text.replace(/\n(.*\n)/g, '\r\n$1'),
  'spaces at the ends of lines': (text) => text.replaceAll('\n', '  \n'),
  'blank lines, and no last line end': (text) => `\n${text.trimEnd().replaceAll('\n', '\n \n')}`,
};
const REFUSED_FORMS = {
  'UTF-16': [(text) => Buffer.from(`\uFEFF${withCrlf(text)}`, 'utf16le'), /is not text in UTF-8\. Save it as UTF-8/],
  'Windows-1252': [(text) => Buffer.from(text, 'latin1'), /is not text in UTF-8\. Save it as UTF-8/],
  'carriage returns alone': [(text) => text.replaceAll('\n', '\r'), /carriage return alone\. Save it with LF or CRLF/],
};

const FOLDER = '/home/admin/wiki';
const FILES = {
  'compose.yaml': `services:
  wiki:
    image: lab/base
    container_name: wiki
    network_mode: none
    stop_signal: SIGKILL
    command: [sleep, 1h]
    env_file: .env
    environment:
      TITLE: Büro
`,
  '.env': 'GREETING=Grüß dich\nNOTE=\nDB_PASSWORD=Zebra#one\nexport API_TOKEN="Zebra \\"two\\""\n',
};
const VARIABLES = ['API_TOKEN=Zebra "two"', 'DB_PASSWORD=Zebra#one', 'GREETING=Grüß dich', 'NOTE=', 'TITLE=Küche'];

const lab = useServer();
const base64 = (content) => Buffer.from(content).toString('base64');
const save = (files) =>
  lab.server.run(
    Object.entries(files)
      .map(([name, content]) => `mkdir -p ${FOLDER}; echo ${base64(content)} | base64 -d >${FOLDER}/${name}`)
      .join('\n'),
    'admin',
  );
const saved = async (name) => Buffer.from(await lab.server.run(`base64 ${FOLDER}/${name}`), 'base64');
const EDIT = { name: 'wiki', server: 'nas', find: 'TITLE: Büro', replace: 'TITLE: Küche' };

beforeAll(async () => {
  await save(FILES);
  await lab.server.run(`cd ${FOLDER}; docker-compose up -d`, 'admin');
});

test.each(Object.entries(FORMS))('settings with %s', (_, form) => {
  const home = scratchFolder();
  const settings = { readOnly: true, places: [{ name: 'Büro', path: '/srv/büro', access: 'closed' }] };
  writeFileSync(join(home, 'settings.json'), form(`${JSON.stringify(settings, undefined, 2)}\n`));
  const file = new SettingsFile(home, terminalPorts(home).openStore);
  file.update({ offline: true });
  expect(file.read()).toMatchObject({ ...settings, offline: true });
});

test.each(Object.entries(FORMS))('Compose and env files with %s', async (_, form) => {
  const [compose, env] = Object.values(FILES).map(form);
  await save({ 'compose.yaml': compose, '.env': env });
  const { call, answerAll, steward } = await lab.start();
  const cards = answerAll({ type: 'approve' });

  const { summary } = (await call('read_compose_file', { name: 'wiki', server: 'nas' })).result;
  expect(summary).toMatch(/env file sets GREETING, NOTE, DB_PASSWORD,? and API_TOKEN\.$/);
  expect(steward.redactor.text('Zebra#one or Zebra "two"')).toBe('[redacted] or [redacted]');
  expect((await call('edit_app', EDIT)).outcome).toBe('verified');
  expect((await lab.lab.inspect('wiki')).Config.Env.filter((each) => !each.startsWith('PATH=')).sort()).toEqual(
    VARIABLES,
  );
  expect([String(await saved('compose.yaml')), String(await saved('.env'))]).toEqual([
    // An edited file always ends with a line end.
    compose.replace('Büro', 'Küche').replace(/(?<!\n)$/, '\n'),
    env,
  ]);
  expect(cards).toHaveLength(1);
});

const REFUSALS = Object.entries(REFUSED_FORMS).flatMap(([form, rest]) =>
  Object.keys(FILES).map((name) => [name, form, ...rest]),
);

test.each(REFUSALS)('%s in %s is refused, and left as it is', async (name, _, form, message) => {
  await save({ ...FILES, [name]: form(FILES[name]) });
  const { call, answerAll } = await lab.start();
  const cards = answerAll({ type: 'approve' });
  const { summary } = (await call('edit_app', EDIT)).result;
  expect([summary.startsWith(`${FOLDER}/${name} `), summary]).toEqual([true, expect.stringMatching(message)]);
  expect([cards, await saved(name)]).toEqual([[], Buffer.from(form(FILES[name]))]);
});
