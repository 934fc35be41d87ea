import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { DEB } from '../../build/package/paths.ts';
import { cacheFolder } from '../../build/setup/cache.mjs';
import { freePort, root, runQuietly, stop, waitUntil } from '../../build/setup/processes.ts';
import { startStandIn } from '../support/cloud/stand-in.ts';
import { startDesktop } from '../support/desktop.ts';
import { test as base, expect } from './fixtures.ts';

const INSTALLED = '/opt/Steward';
const ENTRY = '/usr/share/applications/steward-desktop.desktop';
const COMMANDS = ['/usr/bin/steward', '/usr/bin/steward-desktop'];
const MODULES = join(INSTALLED, 'resources', 'node_modules');

const leftOver = () => [INSTALLED, ENTRY, ...COMMANDS].filter((path) => lstatSync(path, { throwIfNoEntry: false }));
const entryField = (name) => new RegExp(`^${name}=(.*)$`, 'm').exec(readFileSync(ENTRY, 'utf8'))[1];

const test = base.extend({
  installed: [
    async ({}, use) => {
      expect(leftOver(), 'Steward is installed here, and this check would remove it. Remove it first.').toEqual([]);
      const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
      await runQuietly('apt-get', ['install', '-y', '--no-install-recommends', DEB], { env });
      await use();
      await runQuietly('dpkg', ['--purge', 'steward']);
      expect(leftOver()).toEqual([]);
    },
    { scope: 'worker', auto: true, timeout: 600_000 },
  ],

  async desktop({ user }, use) {
    const desktop = await startDesktop(user.ids);
    await use(desktop);
    await desktop.stop();
  },

  /** Starts the app as its menu entry does. The fuses keep Playwright's own launcher out, so this attaches to the window. */
  async start({ user, desktop }, use) {
    const children = [];
    await use(async ({ settings = {}, env = {}, args = [] } = {}) => {
      const home = join(user.home, '.config', 'Steward');
      mkdirSync(home, { recursive: true });
      writeFileSync(join(home, 'settings.json'), JSON.stringify({ verifySeconds: 1, ...settings }));
      execFileSync('chown', ['-R', user.name, user.home]);
      const { DISPLAY, DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR } = desktop.env;
      const port = await freePort();
      const program = entryField('Exec').replace(/ %U$/, '');
      const child = spawn(program, [`--remote-debugging-port=${port}`, ...args], {
        ...user.options({ DISPLAY, DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR, ...env }),
        stdio: ['ignore', 'ignore', 'pipe'],
      });
      children.push(child);
      let log = '';
      child.stderr.on('data', (chunk) => (log += chunk));
      const address = `http://127.0.0.1:${port}`;
      await waitUntil('the window', async () =>
        (await (await fetch(`${address}/json`)).text()).includes('app://'),
      ).catch((error) => Promise.reject(new Error(`${error.message}\n${log}`)));
      const browser = await chromium.connectOverCDP(address);
      const [page] = browser.contexts()[0].pages();
      page.setDefaultTimeout(30_000);
      return {
        browser,
        page,
        pid: child.pid,
        chat: page.getByRole('log'),
        card: page.getByRole('region', { name: 'Approval' }),
        click: (name) => page.getByRole('button', { name, exact: true }).click(),
        async ask(question) {
          await page.getByRole('textbox', { name: 'Question' }).fill(question);
          await page.keyboard.press('Enter');
        },
      };
    });
    for (const child of children) await stop(child);
  },
});

test('from the first screen to a verified fix, which the command line sees too', async ({ start, lab, user }) => {
  await lab.seed({ jellyfin: 'stopped_by_hand', pihole: 'healthy' });
  const app = await start();
  await app.click('Go on without a model');
  await app.ask('why is Jellyfin down?');
  await expect(app.page.getByRole('article', { name: 'Finding' })).toContainText('stopped by hand');
  await expect(app.card).toContainText('Start jellyfin');
  expect((await lab.inspect('jellyfin')).State.Running).toBe(false);
  await app.click('Approve');
  await expect(app.chat).toContainText('Verified: jellyfin is running');
  expect((await lab.inspect('jellyfin')).State.Running).toBe(true);
  expect((await user.run('steward', ['audit'])).stdout).toContain('Start jellyfin');

  await app.ask('how do I add a server in Steward?');
  await expect(app.chat).toContainText('From the manual');
});

test('the built-in model explains the fault, on the Node that is shipped', async ({ start, lab, user }, info) => {
  await lab.seed({ jellyfin: { fault: 'out_of_memory', restarts: true } });
  const app = await start({ env: { STEWARD_GGUF: user.model } });
  await app.ask('why is Jellyfin restarting?');
  await expect(app.card).toContainText('32 MB → 64 MB', { timeout: 300_000 });
  await expect(app.page.locator('.markdown')).toContainText(/jellyfin.*memory/i);
  await app.click('Approve');
  await expect(app.chat).toContainText(/Built in · SmolLM2.*guided · [\d,]+ tokens in, [1-9]\d* out/);
  await expect(app.chat).toContainText('Verified');
  expect((await lab.inspect('jellyfin')).HostConfig.Memory).toBe(64 * 1024 ** 2);
  const model = Number(execFileSync('pgrep', ['-u', user.name, '-f', 'model-process']));
  expect(readlinkSync(`/proc/${model}/exe`)).toBe(`${INSTALLED}/resources/node/bin/node`);
  await app.page.screenshot({ path: info.outputPath('verified.png') });
});

test("a sign-in reaches the keychain, and Copilot's runtime answers", async ({ start, desktop }) => {
  const github = await startStandIn('copilot');
  github.polls.push({ access_token: github.key });
  const providers = [{ id: 'copilot', kind: 'copilot', name: 'GitHub Copilot', baseUrl: github.url, clientId: 'own' }];
  const app = await start({ settings: { providers, model: { provider: 'copilot', id: 'model' } } });
  await app.page.evaluate(() => (location.hash = '#settings/providers'));
  await app.click('Sign in with GitHub');
  await expect(app.page.getByRole('article', { name: 'GitHub Copilot' })).toContainText('Signed in');
  expect(desktop.run('secret-tool', 'lookup', 'service', 'Steward')).toContain(github.key);
  await app.page.getByRole('link', { name: 'New chat' }).first().click();
  await app.ask('hello');
  await expect(app.chat).toContainText(/OK.*GitHub Copilot · model/s);
  github.stop();
});

test('the window is sandboxed even without user namespaces', async ({ start }) => {
  const app = await start({ args: ['--disable-namespace-sandbox'] });
  await app.click('Go on without a model');
  const { processInfo } = await (await app.browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
  const renderer = processInfo.find(({ type }) => type === 'renderer').id;
  expect(readFileSync(`/proc/${renderer}/status`, 'utf8')).toMatch(/^Seccomp:\s+2$/m);
  expect(readlinkSync(`/proc/${renderer}/ns/pid`)).not.toBe(readlinkSync(`/proc/${app.pid}/ns/pid`));
});

test('the fuses are set, so the app is no Node and opens no inspector', async ({ start }) => {
  const builder = createRequire(join(root, 'build/package/builder/package.json'));
  const { getCurrentFuseWire, FuseV1Options } = builder('@electron/fuses');
  const wire = await getCurrentFuseWire(join(INSTALLED, 'steward-desktop'));
  const expected = {
    RunAsNode: '0',
    EnableNodeOptionsEnvironmentVariable: '0',
    EnableNodeCliInspectArguments: '0',
    GrantFileProtocolExtraPrivileges: '0',
    OnlyLoadAppFromAsar: '1',
    EnableEmbeddedAsarIntegrityValidation: '1',
  };
  for (const [fuse, state] of Object.entries(expected))
    expect(String.fromCharCode(wire[FuseV1Options[fuse]]), fuse).toBe(state);

  const port = await freePort();
  const app = await start({ env: { ELECTRON_RUN_AS_NODE: '1' }, args: [`--inspect=127.0.0.1:${port}`] });
  await app.click('Go on without a model');
  await expect(fetch(`http://127.0.0.1:${port}/json`)).rejects.toThrow();
});

test('the command line is on PATH, and does the main job', ({ expectMainJob }) => expectMainJob('steward'));

test('every package that Steward imports loads from the install', async ({ user }) => {
  const bundled = join(INSTALLED, 'resources', 'dist', 'cli');
  const code = readdirSync(bundled, { recursive: true })
    .filter((file) => file.endsWith('.js'))
    .map((file) => readFileSync(join(bundled, file), 'utf8'));
  const names = [...code.join('\n').matchAll(/(?:\bimport\(|^import .*from )"([^."][^"]*)"/gm)].map(([, name]) => name);
  expect(names).toEqual(expect.arrayContaining(['ssh2', 'linkedom', 'node-llama-cpp']));
  const script = `for (const name of ${JSON.stringify(names)}) await import(name)`;
  const loaded = spawnSync(`${INSTALLED}/resources/node/bin/node`, ['--input-type=module', '-e', script], {
    ...user.options(),
    cwd: bundled,
  });
  expect(loaded.status, String(loaded.stderr)).toBe(0);
});

test("it has a menu entry with an icon, this processor's llama.cpp alone, and no path of this machine", () => {
  execFileSync('desktop-file-validate', [ENTRY]);
  expect(existsSync(`/usr/share/icons/hicolor/512x512/apps/${entryField('Icon')}.png`)).toBe(true);
  const builds = process.arch === 'x64' ? ['linux-x64', 'linux-x64-cuda', 'linux-x64-vulkan'] : ['linux-arm64'];
  expect(readdirSync(join(MODULES, '@node-llama-cpp'))).toEqual(builds);
  const paths = [`${root}/`, cacheFolder, `${homedir()}/.`].flatMap((path) => ['-e', path]);
  const { stdout, status } = spawnSync('grep', ['-rlF', ...paths, INSTALLED], { encoding: 'utf8' });
  expect({ stdout, status }).toEqual({ stdout: '', status: 1 });
});
