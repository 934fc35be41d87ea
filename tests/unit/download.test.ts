import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import models from '../../assets/models.json' with { type: 'json' };
import { serveHttp } from '../support/scripted-server.ts';
import { startSteward } from '../support/steward.ts';

const FILE = randomBytes(200_000);
const [{ file: id }] = models;

/** A hub on loopback, which answers as the real one does. */
async function startHub(behaviour = {}) {
  const hub = { size: FILE.length, body: FILE, honoursRanges: true, ranges: [], ...behaviour };
  const server = await serveHttp(({ url, headers }, response) => {
    if (url !== '/storage') {
      const hash = createHash('sha256').update(FILE).digest('hex');
      return response
        .writeHead(302, { location: '/storage', 'x-linked-size': hub.size, 'x-linked-etag': `"${hash}"` })
        .end();
    }
    hub.ranges.push(headers.range);
    const from = hub.honoursRanges ? Number(/\d+/.exec(headers.range)?.[0] ?? 0) : 0;
    response.writeHead(from ? 206 : 200);
    if (hub.stallsAt) response.write(hub.body.subarray(0, hub.stallsAt));
    else response.end(hub.body.subarray(from));
  });
  vi.stubEnv('HF_ENDPOINT', server.url);
  onTestFinished(server.stop);
  return hub;
}

const entryOf = async ({ library }) => (await library.list([])).find((model) => model.id === id);

async function pausedHalfway() {
  const hub = await startHub({ stallsAt: 80_000 });
  const { steward, home } = startSteward();
  steward.library.download(id);
  await expect
    .poll(
      () => existsSync(join(home, 'models', `${id}.part`)) && readFileSync(join(home, 'models', `${id}.part`)).length,
    )
    .toBe(80_000);
  expect((await entryOf(steward)).download).toMatchObject({
    phase: 'downloading',
    total: FILE.length,
    secondsLeft: expect.any(Number),
  });
  await steward.library.pause(id);
  hub.stallsAt = undefined;
  return { hub, home, steward: startSteward({ home }).steward };
}

test.each([true, false])(
  'a download goes on after a restart (the server honours ranges: %s)',
  async (honoursRanges) => {
    const { hub, home, steward } = await pausedHalfway();
    hub.honoursRanges = honoursRanges;
    expect((await entryOf(steward)).download).toMatchObject({ phase: 'paused', received: 80_000 });
    expect(await steward.library.download(id)).toBe(true);
    expect(hub.ranges.at(-1)).toBe('bytes=80000-');
    expect(readFileSync(join(home, 'models', id)).equals(FILE)).toBe(true);
    expect(readdirSync(join(home, 'models'))).toEqual([id]);
  },
);

test('cancelling leaves nothing behind', async () => {
  const { home, steward } = await pausedHalfway();
  await steward.library.delete(id);
  expect(readdirSync(join(home, 'models'))).toEqual([]);
});

test.each([
  [{ body: Buffer.alloc(FILE.length) }, /arrived damaged/],
  [{ size: 2 ** 52 }, /Free some space/],
])('a download that cannot be right says why: %#', async (behaviour, cause) => {
  await startHub(behaviour);
  const { steward, home } = startSteward();
  expect(await steward.library.download(id)).toBe(false);
  expect((await entryOf(steward)).download.error).toMatch(cause);
  expect(readdirSync(join(home, 'models'))).toEqual([]);
});
