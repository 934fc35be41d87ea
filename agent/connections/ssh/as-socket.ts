import type { Duplex } from 'node:stream';

/** Node's HTTP and TLS take any stream, but call these on it. An idle one may fail with nobody listening. */
export function asSocket(stream: Duplex): Duplex {
  const itself = (): Duplex => stream;
  stream.on('error', () => {});
  return Object.assign(stream, {
    setKeepAlive: itself,
    setNoDelay: itself,
    setTimeout: itself,
    ref: itself,
    unref: itself,
  });
}
