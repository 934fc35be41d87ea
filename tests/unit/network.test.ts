import { expect, onTestFinished, test, vi } from 'vitest';
import { Network, OfflineError } from '../../agent/host/network.ts';
import { cleanBaseUrl } from '../../agent/models/remote/endpoint.ts';
import { say, serveHttp } from '../support/scripted-server.ts';
import { startScripted } from '../support/steward.ts';

const resolvingTo = (address) => ({ resolve: vi.fn(async () => [{ address, family: 4 }]) });

test.each(['203.0.113.9', '2001:db8::1', '::ffff:203.0.113.9', 'example.com'])(
  'offline, %s is refused before any lookup',
  async (host) => {
    const wires = resolvingTo('127.0.0.1');
    await expect(new Network(() => true, wires).addressesOf(host)).rejects.toThrow(OfflineError);
    expect(wires.resolve).not.toHaveBeenCalled();
  },
);

test.each(['192.168.1.5', 'fd00::5', 'nas', 'nas.local'])('offline, %s is allowed', async (host) => {
  expect(await new Network(() => true, resolvingTo('10.0.0.2')).addressesOf(host)).toHaveLength(1);
});

test('offline, a local name with a public address is refused', async () => {
  await expect(new Network(() => true, resolvingTo('203.0.113.9')).addressesOf('nas.lan')).rejects.toThrow(
    OfflineError,
  );
});

test('the switch holds for a redirect, and for a connection that is already open', async () => {
  const server = await serveHttp(({ url, socket }, response) =>
    url === '/away'
      ? response.writeHead(302, { location: `http://example.test:${socket.localPort}/` }).end()
      : response.end('here'),
  );
  onTestFinished(server.stop);
  let isOffline = false;
  const network = new Network(() => isOffline, resolvingTo('127.0.0.1'));
  expect(await (await network.fetch(`${server.url}/away`)).text()).toBe('here');
  isOffline = true;
  await expect(network.fetch(`${server.url}/away`)).rejects.toThrow(/Stay offline/);
  await network.close();
});

test.each([
  [' http://nas:11434/ ', 'http://nas:11434/v1'],
  ['nas:8080/v1/chat/completions', 'http://nas:8080/v1'],
  ['10.0.0.5:1234', 'http://10.0.0.5:1234/v1'],
  ['llm.example.com:8443', 'https://llm.example.com:8443/v1'],
  ['API.example.com/V1/', 'https://api.example.com/v1'],
  ['https://example.com/api/v1', 'https://example.com/api/v1'],
])('the address %j means %s', (typed, clean) => expect(cleanBaseUrl(typed)).toBe(clean));

test('a key goes to its own server only, and nothing is sent before the user asks', async () => {
  const { steward, server, ask } = await startScripted([[say('a')], [say('b')]]);
  const provider = { id: 'lab', name: 'Lab', baseUrl: server.url };
  expect(await steward.providers.save({ ...provider, key: 'the-key-1234' })).toMatchObject({ key: 'memory' });
  expect(server.hits).toBe(0);
  await ask('hi');
  expect(server.keys.at(-1)).toBe('Bearer the-key-1234');

  await steward.providers.save({ ...provider, baseUrl: server.url.replace('127.0.0.1', 'localhost') });
  expect((await ask('hi')).status).toBe('done');
  expect(server.keys.at(-1)).toBeUndefined();
});
