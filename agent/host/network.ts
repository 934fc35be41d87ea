import { promises as dns, type LookupAddress } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { Dispatcher } from 'undici';

const LOCAL_RANGES = new Set(['loopback', 'private', 'linkLocal', 'uniqueLocal']);
const LOCAL_NAME = /^[^.]+\.?$|\.(local|localhost|localdomain|lan|home|home\.arpa|internal)\.?$/i;

export type Resolver = (hostname: string) => Promise<LookupAddress[]>;

const isLocalAddress = (address: string): boolean => LOCAL_RANGES.has(ipaddr.process(address).range());

export class OfflineError extends Error {
  constructor(host: string) {
    super(
      `Steward is set to stay offline, and ${host} is not on the local network. ` +
        'Use a local address, or switch off "Stay offline" in Settings.',
    );
  }
}

/** Every outgoing connection starts here, which is what makes the offline switch hold. */
export class Network {
  readonly #isOffline: () => boolean;
  readonly #resolve: Resolver;
  /** One pool per position of the switch, so that a connection made online is never reused offline. */
  readonly #pools = new Map<boolean, Dispatcher>();

  constructor(isOffline: () => boolean, resolve: Resolver = (hostname) => dns.lookup(hostname, { all: true })) {
    this.#isOffline = isOffline;
    this.#resolve = resolve;
  }

  /** Resolves a host, or refuses it. Offline, a public name is not even looked up: that too would leave. */
  async addressesOf(host: string): Promise<LookupAddress[]> {
    const isOffline = this.#isOffline();
    const family = isIP(host);
    if (isOffline && !family && !LOCAL_NAME.test(host)) throw new OfflineError(host);
    const addresses = family ? [{ address: host, family }] : await this.#resolve(host);
    if (isOffline && !addresses.every(({ address }) => isLocalAddress(address))) throw new OfflineError(host);
    return addresses;
  }

  readonly fetch: typeof globalThis.fetch = async (input, init) => {
    const undici = await import('undici');
    const dispatcher = this.#pool(undici);
    const response = await undici.fetch(input as string, { ...(init as object), dispatcher }).catch((error: Error) => {
      throw error.cause instanceof OfflineError ? error.cause : error;
    });
    return response as unknown as Response;
  };

  async close(): Promise<void> {
    await Promise.all([...this.#pools.values()].map((pool) => pool.destroy()));
  }

  #pool({ Agent, buildConnector }: typeof import('undici')): Dispatcher {
    const isOffline = this.#isOffline();
    const dial = buildConnector({ lookup: this.#lookup });
    const pool =
      this.#pools.get(isOffline) ??
      new Agent({
        // A model on a CPU can read a long prompt for many minutes before its first byte.
        headersTimeout: 0,
        bodyTimeout: 0,
        // Node skips the lookup for a literal address, so those are checked here, on redirects too.
        connect: (options, done) => {
          if (!isIP(options.hostname)) return dial(options, done);
          this.addressesOf(options.hostname).then(
            () => dial(options, done),
            (error) => done(error, null),
          );
        },
      });
    this.#pools.set(isOffline, pool);
    return pool;
  }

  readonly #lookup: LookupFunction = (hostname, { all }, done) => {
    this.addressesOf(hostname).then(
      (addresses) => done(null, all ? addresses : (addresses[0]?.address ?? ''), addresses[0]?.family),
      (error) => done(error, ''),
    );
  };
}
