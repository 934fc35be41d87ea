import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { electronArguments } from '../../build/launch.ts';
import { ensureElectron } from '../../build/setup/electron.ts';
import { say, serveHttp } from '../support/scripted-server.ts';
import { expect, test } from './fixtures.ts';
import { look } from './look.ts';

test('an answer is Markdown, and can neither run nor fetch anything', async ({ start, server, scripted }) => {
  const hits = [];
  const stranger = await serveHttp((request, response) => response.end(String(hits.push(request.url))));
  const answer = [
    '| App | State |\n|---|---|\n| plex | **up** |',
    '```yaml\nmem_limit: 2g\n```',
    `<img src="${stranger.url}/raw"> ![chart](${stranger.url}/image)`,
    `Read [the guide](${stranger.url}/guide), not [this](javascript:alert(1)).`,
  ];
  server.replies.push([{ reasoning_content: 'A table will do.' }, say(answer.join('\n\n'))]);
  const app = await start(scripted);
  await app.electron.evaluate(({ shell }) => {
    shell.openExternal = async (url) => Object.assign(globalThis, { opened: url });
  });
  await app.ask('show me');
  await expect(app.page.getByRole('cell', { name: 'plex' })).toBeVisible();
  await expect(app.chat()).toContainText('<img src=');
  await expect(app.chat().locator('img')).toHaveCount(0);
  await expect(app.chat().getByRole('link')).toHaveCount(1);
  await look(app, 'markdown');

  await app.open('the guide');
  await expect.poll(() => app.electron.evaluate(() => globalThis.opened)).toBe(`${stranger.url}/guide`);
  const page = await app.page.evaluate(async (url) => {
    const script = Object.assign(document.createElement('script'), { textContent: 'window.ran = true' });
    document.body.append(script);
    const fetched = await fetch(url).then(
      () => true,
      () => false,
    );
    location.href = url;
    await new Promise((resolve) => setTimeout(resolve, 300));
    return { ran: Boolean(window.ran), fetched, node: typeof process, origin: location.origin };
  }, stranger.url);
  expect(page).toEqual({ ran: false, fetched: false, node: 'undefined', origin: 'app://steward' });
  expect(app.electron.windows()).toHaveLength(1);
  expect(hits).toEqual([]);
  expect(app.errors.splice(0).join()).toContain('Content Security Policy');
  stranger.stop();
});

test('a second launch raises the first', async ({ start, env }) => {
  const app = await start({});
  await app.closeWindow();
  await app.reopenBy(async () => {
    const second = spawn(await ensureElectron(), electronArguments(), { env, stdio: 'ignore' });
    expect(await once(second, 'exit')).toEqual([0, null]);
  });
  await expect(app.page.getByRole('heading', { name: 'Welcome to Steward' })).toBeVisible();
});

test('the tray lists the cards that wait, and opens one', async ({ start, lab }) => {
  await lab.seed({ plex: 'stopped_by_hand' });
  const app = await start({ model: { provider: 'none', id: 'none' } });
  await app.electron.evaluate(({ Tray }) => {
    const { setContextMenu } = Tray.prototype;
    Tray.prototype.setContextMenu = function (menu) {
      globalThis.trayMenu = menu;
      setContextMenu.call(this, menu);
    };
  });
  await app.ask('start plex');
  await app.card().waitFor();
  await app.closeWindow();
  const labels = await app.electron.evaluate(() => globalThis.trayMenu.items.map(({ label }) => label));
  expect(labels.slice(0, 2)).toEqual(['1 waiting for you', 'Start plex']);
  await app.reopenBy(() => app.electron.evaluate(() => globalThis.trayMenu.items[1].click()));
  await expect(app.card()).toContainText('Start plex');
});
