// The app beside an empty Electron window: launch, memory, idle time, and a very long chat.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { electronArguments } from '../../build/launch.ts';
import { ensureElectron } from '../../build/setup/electron.ts';
import { say, startScriptedServer } from '../support/scripted-server.ts';
import { fillHome } from './history.ts';
import { median } from './samples.ts';

const IDLE_SECONDS = 30;
const TICKS_A_SECOND = 100;

// biome-ignore lint/suspicious/noThenProperty: unlike a promise, it starts only when the stream reaches it
const pause = { then: (goOn) => setTimeout(goOn, 10) };

/** No debugger is attached to the main process, and none to the page until `attach`. */
async function launch(args, env) {
  const program = await ensureElectron();
  const startedAt = Date.now();
  const child = spawn(program, ['--remote-debugging-port=0', ...args], {
    env,
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let address = '';
  for await (const line of createInterface(child.stderr)) {
    address = /ws:\S+/.exec(line)?.[0];
    if (address) break;
  }
  child.stderr.resume();
  return {
    startedAt,
    group: child.pid,
    async attach() {
      const [context] = (await chromium.connectOverCDP(address)).contexts();
      return context.pages()[0] ?? context.waitForEvent('page');
    },
    async [Symbol.asyncDispose]() {
      child.kill();
      await once(child, 'exit');
    },
  };
}

/** The first frame with content holds the box, and the focus is in it. */
async function timeToTyping(args, env) {
  await using app = await launch(args, env);
  await sleep(3000);
  const page = await app.attach();
  await page.locator('textarea:focus').waitFor();
  const paintedAt = await page.evaluate(
    () => performance.timeOrigin + (performance.getEntriesByName('first-contentful-paint')[0]?.startTime ?? Number.NaN),
  );
  return paintedAt - app.startedAt;
}

/** Of all the app's processes. Memory is their proportional share, so that what they share counts once. */
function usageOf(group) {
  const total = { megabytes: 0, ticks: 0 };
  for (const pid of readdirSync('/proc').filter(Number))
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/.*\) /, '').split(' ').map(Number);
      if (fields[2] !== group) continue;
      total.ticks += fields[11] + fields[12];
      total.megabytes += /^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1] / 1024;
    } catch {
      // It has ended meanwhile.
    }
  return total;
}

async function idle(args, env) {
  await using app = await launch(args, env);
  // V8 collects the launch's garbage some time after it.
  await sleep(45_000);
  const before = usageOf(app.group);
  await sleep(IDLE_SECONDS * 1000);
  const { megabytes, ticks } = usageOf(app.group);
  return { megabytes, percent: (100 * (ticks - before.ticks)) / TICKS_A_SECOND / IDLE_SECONDS };
}

async function longChat(env, chatId, server) {
  await using app = await launch(electronArguments(), env);
  const page = await app.attach();
  await page.locator('textarea').waitFor();
  await sleep(2000);
  const openMs = await page.evaluate(async (id) => {
    const start = performance.now();
    location.hash = `chat/${id}`;
    while (!document.querySelector('.turn')) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
  }, chatId);

  const words = `${'The library scan **finished**, and `jellyfin` has stayed up since. '.repeat(8)}\n\n`
    .repeat(8)
    .split(/(?<= )/);
  server.replies.push(words.flatMap((word) => [say(word), pause]));
  await page.locator('textarea').fill('and now?');
  const longest = page.evaluate(async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const isAnswering = () => document.querySelector('[aria-label=Stop]');
    while (!isAnswering()) await frame();
    let most = 0;
    for (let last = await frame(); isAnswering(); ) {
      const now = await frame();
      [most, last] = [Math.max(most, now - last), now];
    }
    return most;
  });
  await page.keyboard.press('Enter');
  const frameMs = await longest;
  await page.getByText('has stayed up since').nth(7).waitFor();
  return { openMs, frameMs };
}

export async function measureApp(desktop, rounds, report) {
  const folder = mkdtempSync(join(tmpdir(), 'steward-bench-'));
  const server = await startScriptedServer();
  const model = { provider: 'lab', id: 'scripted' };
  const settings = {
    providers: [{ id: 'lab', name: 'Lab', baseUrl: server.url }],
    model,
    models: [{ ...model, contextWindow: 128_000 }],
  };
  const envOf = (name) => ({ ...desktop.env, STEWARD_HOME: join(folder, name), DOCKER_HOST: `unix://${folder}/none` });
  fillHome(join(folder, 'usual'), { lengths: Array(50).fill(6), entries: 1000, settings });
  fillHome(join(folder, 'tenfold'), { lengths: Array(500).fill(6), entries: 10_000, settings });

  const apps = {
    empty: [electronArguments().with(-1, join(import.meta.dirname, 'empty-window')), desktop.env],
    usual: [electronArguments(), envOf('usual')],
    tenfold: [electronArguments(), envOf('tenfold')],
  };

  const times = { empty: [], usual: [], tenfold: [] };
  for (let round = 0; round <= rounds; round++)
    for (const [name, app] of Object.entries(apps)) times[name].push(await timeToTyping(...app));
  // The first launch of each fills the caches.
  const [empty, usual, tenfold] = Object.values(times).map((each) => Math.round(median(each.slice(1))));
  report('launch to typing ÷ empty window', usual / empty, '≤ 1.5', `${usual} against ${empty} ms`);
  report('launch, ten times the history ÷ usual', tenfold / usual, '≤ 1.1', `${tenfold} against ${usual} ms`);

  const [rest, emptyRest] = [await idle(...apps.usual), await idle(...apps.empty)];
  const sizes = `${rest.megabytes.toFixed(0)} against ${emptyRest.megabytes.toFixed(0)} MB`;
  report('idle memory ÷ empty window', rest.megabytes / emptyRest.megabytes, '≤ 1.5', sizes);
  // Most of either is the blinking caret.
  const shares = `${rest.percent.toFixed(2)} against ${emptyRest.percent.toFixed(2)}`;
  report('idle CPU − empty window, % of one core', rest.percent - emptyRest.percent, '≤ 1', shares);

  const chats = [];
  for (let round = 0; round < rounds; round++) {
    const [chatId] = fillHome(join(folder, `long-${round}`), { lengths: [1000], entries: 0, settings });
    chats.push(await longChat(envOf(`long-${round}`), chatId, server));
  }
  for (const [key, measure, target] of [
    ['openMs', 'opening a chat of 2,000 messages', '≤ 300'],
    ['frameMs', 'longest frame while it streams', '≤ 50'],
  ]) {
    const times = chats.map((chat) => chat[key]);
    report(measure, median(times), target, `ms, and ${Math.max(...times).toFixed(0)} at worst`);
  }
  await server.stop();
  rmSync(folder, { recursive: true });
}
