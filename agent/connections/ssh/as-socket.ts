import { Duplex, type Readable, type Writable } from 'node:stream';

/**
 * An SSH channel as HTTP and TLS expect a socket to be. A channel itself, once destroyed, does not close
 * until all that came has been read, and whoever waits for that waits for ever.
 */
export function asSocket(incoming: Readable, outgoing: Writable, close: () => void): Duplex {
  const socket = new Duplex({
    allowHalfOpen: false,
    read: () => void incoming.resume(),
    write: (chunk, _, done) => void outgoing.write(chunk, done),
    final(done) {
      outgoing.end();
      done();
    },
    destroy(error, done) {
      close();
      incoming.resume();
      done(error);
    },
  });
  incoming.on('data', (chunk) => socket.destroyed || socket.push(chunk) || incoming.pause());
  incoming.on('end', () => socket.push(null));
  // An idle one may fail with nobody listening.
  for (const stream of [socket, outgoing]) stream.on('error', () => {});
  const itself = (): Duplex => socket;
  return Object.assign(socket, {
    setKeepAlive: itself,
    setNoDelay: itself,
    setTimeout: itself,
    ref: itself,
    unref: itself,
  });
}
