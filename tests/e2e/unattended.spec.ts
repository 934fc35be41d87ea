import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { NO_MODEL } from '../../agent/contract/names.ts';
import { skillText, writeSkill } from '../support/skills.ts';
import { expect, test } from './fixtures.ts';
import { look } from './look.ts';

test('a job is made with a risky grant, runs, and notifies; Watch draws a filling disk', async ({
  start,
  desktop,
  home,
}) => {
  const app = await start({ model: NO_MODEL });
  const { page } = app;
  await app.open('Jobs');
  await look(app, 'jobs-empty');
  await app.click('Add a job');
  await page.getByLabel('Name', { exact: true }).fill('Morning check');
  await page.getByLabel('Prompt').fill('how much memory is free');
  await page.getByLabel('When').selectOption('0 7 * * 1-5');
  await expect(page.getByRole('status')).toContainText('Monday through Friday');
  await page.getByLabel('Tool').selectOption('run_command');
  await page.getByLabel('Target').fill('{"command": "uptime"}');
  await app.click('Grant');
  await app.click('Save');
  await expect(page.getByRole('region', { name: 'Risky grants' })).toContainText('uptime');
  await look(app, 'jobs-form');
  await app.click('Grant and save');

  const before = await desktop.notifications();
  await app.click('Run now');
  await expect(page.getByRole('article', { name: 'Morning check' })).toContainText('Done');
  await expect.poll(desktop.notifications).toBeGreaterThan(before);
  await app.click('Details');
  await page.getByRole('switch', { name: 'Watch my servers' }).click();
  await expect(page.getByText(/^Last looked/)).toBeVisible();
  await look(app, 'jobs');

  const database = new DatabaseSync(join(home, 'steward.db'), { timeout: 5000 });
  await expect.poll(() => database.prepare('SELECT 1 FROM disk_samples').get()).toBeTruthy();
  const earlier =
    'INSERT INTO disk_samples SELECT server, mount, hour - ?1 * 24, at - ?1 * 86400000, used - ?1 * (free / 9), free + ?1 * (free / 9) FROM disk_samples WHERE at = (SELECT max(at) FROM disk_samples)';
  for (let days = 1; days <= 7; days++) database.prepare(earlier.replaceAll('?1', String(days))).run();
  database.close();
  await app.open('Overview');
  await page
    .getByText(/^Full in about 9 days/)
    .first()
    .scrollIntoViewIfNeeded();
  await look(app, 'overview-trend');
});

test('a skill is added and confirmed, and the manual links to a page', async ({ start, engine }) => {
  const app = await start({ model: NO_MODEL });
  const { page } = app;
  const folder = writeSkill(mkdtempSync(join(engine.folder, 'skill-')), {
    'SKILL.md': skillText('fish-tank', { tier: 'read' }),
    'scripts/report.sh': 'echo 24',
  });
  await app.ask('How do I add a skill?');
  await expect(page.getByRole('link', { name: 'Open Settings, Skills' })).toBeVisible();
  await look(app, 'manual');
  await page.getByRole('link', { name: 'Open Settings, Skills' }).click();
  await page.getByLabel('Folder or zip').fill(folder);
  await app.click('Add');
  await page.getByRole('switch', { name: 'Enable fish-tank' }).click();
  await page.getByLabel('Tier').selectOption('change');
  await look(app, 'settings-skills');
  await app.click('Confirm and enable');
  await expect(page.getByRole('article', { name: 'fish-tank' })).toContainText('Scripts: change');
  await app.open('Notifications');
  await look(app, 'settings-notifications');
});
