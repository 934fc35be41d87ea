import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A webhook that keeps what it gets. */
export async function startHook() {
  const posts = [];
  const server = createServer(async (request, response) => response.end(String(posts.push(await json(request)))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/hook`, posts };
}
