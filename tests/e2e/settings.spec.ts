import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isStored } from '../support/app.ts';
import { call, say, serveHttp } from '../support/scripted-server.ts';
import { expect, test } from './fixtures.ts';
import { look } from './look.ts';

test('a key goes to the keychain, and neither to the disk nor back to the window', async ({
  start,
  server,
  desktop,
  home,
}) => {
  const key = 'key-of-the-test-4711';
  const app = await start({});
  await app.click('Use a provider');
  await app.page.getByLabel('Name', { exact: true }).fill('Lab');
  await app.page.getByLabel('Address').fill(` ${server.url}/v1/ `);
  await app.page.getByLabel('Key', { exact: true }).fill(`${key} `);
  await look(app, 'provider-form');
  expect(server.hits).toBe(0);
  await app.click('Save');
  await expect(app.page.getByRole('combobox', { name: 'Model' })).toHaveValue('scripted');
  await look(app, 'settings-providers');
  await app.click('Use this model');
  await app.click('Model: scripted');
  await look(app, 'model-menu');
  await app.electron.close();

  server.replies.push([say('Hello.')]);
  const again = await start();
  await again.ask('hello');
  await expect(again.chat()).toContainText('Lab · scripted · 500 tokens in, 20 out');
  expect(server.keys.at(-1)).toBe(`Bearer ${key}`);
  expect(desktop.run('secret-tool', 'lookup', 'service', 'Steward')).toBe(key);
  const shown = await again.page.evaluate(() =>
    Promise.all(['state.get', 'provider.list'].map((name) => window.steward.send(name, {}))),
  );
  expect(JSON.stringify(shown)).not.toContain(key);
  expect(isStored(home, key)).toBe(false);
});

test('a download shows progress, and resumes after a restart', async ({ start, home }) => {
  const file = Buffer.alloc(4 * 1024 ** 2, 'model');
  const etag = createHash('sha256').update(file).digest('hex');
  const starts = [];
  const hub = await serveHttp(({ method, headers }, response) => {
    if (method === 'HEAD') return response.writeHead(200, { 'content-length': file.length, etag }).end();
    const from = Number(/\d+/.exec(headers.range ?? '0')[0]);
    starts.push(from);
    if (from) response.writeHead(206).end(file.subarray(from));
    else response.write(file.subarray(0, file.length / 2));
  });
  const first = await start({}, { HF_ENDPOINT: hub.url });
  await first.click('Download');
  await expect(first.page.getByRole('main')).toContainText(/of 4 MB, .+ left/);
  await look(first, 'downloading');
  await first.electron.close();

  const second = await start(undefined, { HF_ENDPOINT: hub.url });
  await second.click('Resume');
  await second.page.getByRole('textbox', { name: 'Question' }).waitFor();
  const [saved] = readdirSync(join(home, 'models'));
  expect(readFileSync(join(home, 'models', saved)).equals(file)).toBe(true);
  expect(starts[1]).toBeGreaterThan(0);

  await second.ask('hello');
  await expect(second.page.getByRole('alert')).toContainText('is not a GGUF model');
  hub.stop();
});

test('a standing permission spares the card, and read-only outranks it', async ({ start, server, scripted, lab }) => {
  await lab.seed({ plex: 'healthy' });
  const restart = [call('app_action', { name: 'plex', action: 'restart' })];
  server.replies.push(restart, [say('Restarted.')], restart, [say('I may not.')]);
  const app = await start(scripted);
  await app.open('Settings');
  await app.open('Advanced');
  await look(app, 'settings-advanced');
  await app.open('Safety');
  await app.page.getByRole('combobox', { name: 'Change' }).selectOption('app_action');
  await app.page.getByRole('textbox', { name: 'App' }).fill('Plex');
  await app.click('Allow');
  await app.page.getByText('Only Plex').waitFor();
  await look(app, 'settings-safety');
  await app.open('New chat');
  await app.ask('restart plex');
  await expect(app.chat()).toContainText('Verified');

  await app.open('Settings');
  await app.open('Safety');
  await app.page.getByRole('switch', { name: 'Read-only' }).click();
  await app.open('New chat');
  await app.ask('restart plex again');
  await expect(app.chat()).toContainText('Refused');
});
