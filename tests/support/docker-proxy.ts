import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { join } from 'node:path';

/** Stands in front of the lab's engine and notes each request that could change anything. */
export async function startDockerProxy(folder: string) {
  const writes: { container: string; action: string }[] = [];
  const socketPath = join(folder, `proxy-${crypto.randomUUID().slice(0, 8)}.sock`);
  const proxy = {
    address: `unix://${socketPath}`,
    writes,
    /** When false, a write is noted and acknowledged, but not passed on. */
    passesWrites: true,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
  const server = createServer((incoming, outgoing) => {
    const { method, url = '', headers } = incoming;
    if (method !== 'GET' && method !== 'HEAD') {
      const [, container = url, action = method] = /\/containers\/(\w+)\/(\w+)/.exec(url) ?? [];
      writes.push({ container, action });
      proxy.onWrite?.();
      if (!proxy.passesWrites) return outgoing.writeHead(action === 'update' ? 200 : 204).end();
    }
    const forwarded = request({ socketPath: join(folder, 'docker.sock'), method, path: url, headers }, (response) => {
      outgoing.writeHead(response.statusCode, response.headers).flushHeaders();
      response.pipe(outgoing);
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(socketPath), 'listening');
  return proxy;
}
