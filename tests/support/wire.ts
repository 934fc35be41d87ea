import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A cable to a loopback port, which can be slow, pulled out, or lead to a machine that says nothing. */
export async function startWire(port, { delayMs = 0 } = {}) {
  const sockets = new Set();
  const wire = {
    connections: 0,
    isDead: false,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    stop() {
      wire.cut();
      server.close();
    },
  };
  const server = createServer({ noDelay: true }, (near) => {
    wire.connections++;
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      const later = (act) => (delayMs ? setTimeout(act, delayMs) : act());
      from.on('data', (data) => wire.isDead || later(() => to.write(data))).on('error', () => {});
      from.on('close', () => sockets.delete(from) && later(() => to.destroy()));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(wire, { port: server.address().port });
}
