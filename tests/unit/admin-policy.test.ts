import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder, startSteward } from '../support/steward.ts';

function setPolicy(policy) {
  const folder = scratchFolder();
  const file = join(folder, 'policy.json');
  chmodSync(folder, 0o755);
  writeFileSync(file, typeof policy === 'string' ? policy : JSON.stringify(policy));
  vi.stubEnv('STEWARD_POLICY', file);
  onTestFinished(() => vi.unstubAllEnvs());
}

test("a policy holds whatever the settings say, and leaves no trace in the user's file", async () => {
  const places = [{ name: 'Notes', path: scratchFolder(), access: 'writable' }];
  const { steward, home, call } = startSteward({ settings: { places, limits: { dailyTokens: 9000 } } });
  const { settings } = steward;
  setPolicy('\uFEFF{\r\n "readOnly": true, "offline": true, "dailyTokens": 500 }\r\n');

  expect(settings.read()).toMatchObject({ readOnly: true, offline: true, limits: { dailyTokens: 500 } });
  expect(await call('create_folder', { path: 'Notes/new' })).toMatchObject({ status: 'refused' });
  expect(() => settings.update({ offline: false })).toThrow('administrator');
  settings.update({ limits: { ...settings.read().limits, rounds: 3 } });
  const own = JSON.parse(readFileSync(join(home, 'settings.json'), 'utf8'));
  expect([own.readOnly, own.limits.dailyTokens, own.limits.rounds]).toEqual([undefined, 9000, 3]);
});

test('a Place that the policy closes cannot be opened, removed or reached from around it', async () => {
  const root = scratchFolder();
  const path = join(root, 'payroll');
  mkdirSync(path);
  writeFileSync(join(path, 'a.txt'), 'secret');
  const places = [
    { name: 'All', path: root, access: 'writable' },
    { name: 'Mine', path, access: 'writable' },
  ];
  const { steward, call } = startSteward({ settings: { places } });
  expect(await call('read_file', { path: 'Mine/a.txt' })).toMatchObject({ status: 'done' });
  setPolicy({ closedPlaces: [{ name: 'Payroll', path: `${path}/ ` }] });

  for (const typed of ['Payroll/a.txt', 'All/payroll/a.txt', 'Mine/a.txt', `${path}/a.txt`])
    expect(await call('read_file', { path: typed }), typed).toMatchObject({ status: 'refused' });
  expect(() => steward.places.remove('payroll')).toThrow('administrator');
  await expect(
    steward.places.save({ name: 'Payroll', server: 'local', path, access: 'writable' }, 'Payroll'),
  ).rejects.toThrow('administrator');
});

test.each(['{"readonly": true}', '{"readOnly": tru', '[]'])('with the policy %s, Steward does not start', (text) => {
  setPolicy(text);
  expect(() => startSteward()).toThrow(/policy in .*policy\.json cannot be used/);
});

test.runIf(process.getuid?.() === 0)('limited to administrators, it runs for root and for nobody else', () => {
  setPolicy({ administratorsOnly: true });
  const module = new URL('../../agent/host/admin-policy.ts', import.meta.url);
  const runAs = (id) =>
    spawnSync(
      process.execPath,
      [
        '--input-type=module',
        '-e',
        `const { readAdminPolicy } = await import('${module}'); process.chdir('/'); process.setgroups([]); process.setgid(${id}); process.setuid(${id}); readAdminPolicy()`,
      ],
      { encoding: 'utf8' },
    );
  expect(runAs(0).status).toBe(0);
  expect(runAs(65_534).stderr).toContain('only administrators may use Steward');
});
