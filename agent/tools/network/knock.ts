import { once } from 'node:events';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect } from 'node:tls';
import { untilAborted } from '../../support/abort.ts';

export interface Door {
  host: string;
  port: number;
  dial(): Promise<Duplex>;
}

export interface Certificate {
  endsAt: number;
  issuer: string;
  /** OpenSSL's or Node's code for why it is not trusted, if it is not. */
  fault?: string;
}

export interface Reply {
  /** Absent if whatever listens there does not speak HTTP. */
  status?: number;
  certificate?: Certificate;
}

const PATIENCE_MS = 3000;

async function statusFrom(socket: Duplex, { host, port }: Door): Promise<number | undefined> {
  socket.write(
    `GET / HTTP/1.1\r\nHost: ${[80, 443].includes(port) ? host : `${host}:${port}`}\r\nUser-Agent: Steward\r\nConnection: close\r\n\r\n`,
  );
  const [first] = await Promise.race([
    once(socket, 'data', { signal: AbortSignal.timeout(PATIENCE_MS) }),
    once(socket, 'close'),
  ]).catch(() => []);
  return Number(/^HTTP\/1\.\d (\d{3})/.exec(String(first))?.[1]) || undefined;
}

async function overTls(socket: Duplex, door: Door): Promise<Reply> {
  // A bad certificate is what is being looked for. Nothing secret is sent, and no page is read.
  const secure = connect({
    socket,
    host: door.host,
    servername: isIP(door.host) ? undefined : door.host,
    rejectUnauthorized: false,
  }).on('error', () => {});
  await once(secure, 'secureConnect', { signal: AbortSignal.timeout(PATIENCE_MS) });
  const { valid_to, issuer } = secure.getPeerCertificate();
  const certificate = {
    endsAt: Date.parse(valid_to),
    issuer: String(issuer?.O ?? issuer?.CN ?? 'nobody named'),
    fault: secure.authorized ? undefined : String(secure.authorizationError),
  };
  return { certificate, status: await statusFrom(secure, door) };
}

/** Asks for the front page over TLS, or else without. Throws if nothing takes the connection. */
export async function knock(door: Door): Promise<Reply> {
  const open = async (): Promise<Duplex> =>
    (await untilAborted(door.dial(), AbortSignal.timeout(PATIENCE_MS))).on('error', () => {});
  const first = await open();
  const reply = await overTls(first, door)
    .catch(() => undefined)
    .finally(() => first.destroy());
  if (reply) return reply;
  const second = await open();
  return { status: await statusFrom(second, door).finally(() => second.destroy()) };
}
