import { freePort } from '../../build/setup/processes.ts';
import { isStored } from '../support/app.ts';
import { startStandIn } from '../support/cloud/stand-in.ts';
import { expect, test } from './fixtures.ts';
import { look } from './look.ts';

test('a provider is set up, checked and used; its key goes to the keychain and nowhere else', async ({
  start,
  desktop,
  home,
}) => {
  const server = await startStandIn('openrouter');
  const app = await start({ limits: { dailyTokens: 50_000 } });
  const { page } = app;
  await app.open('a server on your network');
  await app.click('OpenRouter');
  await expect(page.getByLabel('Address')).toHaveValue('https://openrouter.ai/api/v1');
  await page.getByLabel('Address').fill(` ${server.url}/ `);
  await app.click('Save');
  await expect(page.getByRole('status')).toContainText('It needs a key');
  await app.click('Add it');
  await page.getByLabel('Key', { exact: true }).fill(`${server.key} `);
  await look(app, 'provider-form');
  await app.click('Save');
  await app.click('Edit OpenRouter');
  await app.click('Save');
  await expect(page.getByRole('article', { name: 'OpenRouter' })).toContainText('Key saved');
  expect(server.heard).toEqual([]);

  await app.click('Check');
  await expect(page.getByRole('list', { name: 'Its models' })).toContainText(/poet.*No tools/);
  await page.getByRole('button', { name: /^model/ }).click();
  await app.click('Test connection');
  await expect(page.getByRole('status')).toContainText('model answered');
  await look(app, 'settings-providers');
  await app.click('Use this model');
  await app.click('Reasoning effort: A');
  await expect(page.getByRole('menu')).toHaveText(/^SA littleLA lotA/);
  await page.getByRole('menuitemcheckbox', { name: 'A lot' }).click();
  await page.getByRole('button', { name: 'Reasoning effort: L' }).waitFor();
  await app.electron.close();

  const again = await start();
  server.replies.push({ calls: [['overview', { only: 'memory' }]] }, { text: 'There is plenty.' });
  await again.ask('how much memory is free?');
  await expect(again.page.getByRole('main')).toContainText(
    'This chat: 1,040 tokens ($0.0040)Today (UTC): 1,560 of 50,000 tokens',
  );
  expect(server.requests.at(-1).reasoning).toEqual({ effort: 'high' });
  await again.page.getByRole('button', { name: /^Context/ }).click();
  await expect(again.page.getByRole('dialog', { name: 'Context' })).toContainText(
    /Instructions.*Tools: core.*Conversation.*Results/,
  );
  await look(again, 'usage');
  await again.page.keyboard.press('Escape');
  await again.click('What was sent');
  await expect(again.page.getByRole('dialog', { name: 'What was sent' })).toContainText(/2 of 2.*memory is free/s);
  await look(again, 'what-was-sent');

  expect(desktop.run('secret-tool', 'search', '--all', 'service', 'Steward')).toContain(server.key);
  const shown = await again.page.evaluate(() =>
    Promise.all(['state.get', 'provider.list'].map((name) => window.steward.send(name, {}))),
  );
  expect([JSON.stringify(shown).includes(server.key), isStored(home, server.key)]).toEqual([false, false]);
  server.stop();
});

test('Copilot signs in with a code, the menu says why a group is empty, and the model changes mid-chat', async ({
  start,
  server,
  scripted,
}) => {
  const [github, studio] = await Promise.all(['copilot', 'lmstudio'].map(startStandIn));
  studio.gets['/api/v1/models'] = { models: [] };
  server.replies.push([{ content: 'Hello from the first.' }]);
  const providers = [
    ...scripted.providers,
    { id: 'copilot', kind: 'copilot', name: 'GitHub Copilot', baseUrl: github.url, clientId: 'own-app' },
    { id: 'studio', kind: 'lmstudio', name: 'LM Studio', baseUrl: studio.url },
    { id: 'ollama', kind: 'ollama', name: 'Ollama', baseUrl: `http://127.0.0.1:${await freePort()}` },
  ];
  const app = await start({ ...scripted, providers });
  const { page } = app;
  await app.ask('hello');
  await expect(app.chat()).toContainText('Hello from the first.');
  await expect(page.getByRole('button', { name: /Reasoning effort/ })).toHaveCount(0);
  await app.click('Model: scripted');
  await expect(page.getByRole('listbox')).toContainText(
    /scriptedOn your network.*not signed in.*No model is loaded.*Not answering.*Not set upOpenRouter/,
  );
  await look(app, 'model-menu');
  await page.getByRole('option', { name: /not signed in/ }).click();
  await app.click('Sign in with GitHub');
  await expect(page.getByRole('status')).toContainText('WDJB-MJHT');
  await look(app, 'sign-in');
  github.polls.push({ access_token: github.key });
  await expect(page.getByRole('article', { name: 'GitHub Copilot' })).toContainText('Signed in');
  await app.open('Models');
  await page.getByRole('checkbox', { name: 'M' }).click();
  await look(app, 'settings-efforts');

  await app.open('hello');
  await page.getByRole('button', { name: 'Reasoning effort: A' }).waitFor();
  await app.click('Model: scripted');
  await page.getByRole('combobox').fill('copilot mod');
  await page.getByRole('option', { name: /^model/ }).click();
  await app.ask('and you?');
  await expect(app.chat()).toContainText(/OK.*GitHub Copilot · model/s);
  await page.getByRole('button', { name: /^Context/ }).click();
  await page.getByLabel('Use the long window').click();
  await expect(page.getByRole('dialog', { name: 'Context' })).toContainText('Window900,000 tokens');
  for (const each of [github, studio]) each.stop();
});
