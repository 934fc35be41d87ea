import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, checkServerIdentity, connect, type DetailedPeerCertificate } from 'node:tls';

const HANDSHAKE_MS = 10_000;

/** TLS options that trust one authority, or one certificate, and nobody else. Checking stays on. */
export function trusting(
  authority: string | undefined,
): Pick<ConnectionOptions, 'ca' | 'allowPartialTrustChain' | 'checkServerIdentity'> {
  if (!authority) return {};
  const { fingerprint256 } = new X509Certificate(authority);
  return {
    ca: authority,
    allowPartialTrustChain: true,
    // A self-signed certificate seldom names its host, and being that very certificate proves more than a name.
    checkServerIdentity: (host, shown) =>
      shown.fingerprint256 === fingerprint256 ? undefined : checkServerIdentity(host, shown),
  };
}

/** Forgives colons, letter case and a leading `SHA256:`. */
export function isSameFingerprint(a: string, b: string): boolean {
  const bare = (typed: string): string => typed.toLowerCase().replace(/^\s*sha-?256( fingerprint)?|[^\da-f]/g, '');
  return bare(a) === bare(b);
}

/** The certificates of a server that is not trusted, its own first. Nothing but the handshake is sent. */
export async function untrustedChain(socket: Duplex, host: string, authority?: string): Promise<X509Certificate[]> {
  const tls = connect({ socket, host, servername: isIP(host) ? undefined : host, ...trusting(authority) });
  const chain: X509Certificate[] = [];
  // A refused connection is torn down, certificates and all, by Node's own listener.
  tls.prependOnceListener('secure', () => {
    const seen = new Set<DetailedPeerCertificate>();
    for (let link = tls.getPeerCertificate(true); link?.raw && !seen.has(link); link = link.issuerCertificate) {
      seen.add(link);
      chain.push(new X509Certificate(link.raw));
    }
  });
  try {
    await once(tls, 'secureConnect', { signal: AbortSignal.timeout(HANDSHAKE_MS) });
    return [];
  } catch (error) {
    if (chain.length === 0) throw error;
    return chain;
  } finally {
    tls.destroy();
  }
}
