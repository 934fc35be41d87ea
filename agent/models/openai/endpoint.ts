import type OpenAI from 'openai';
import type { Network } from '../../host/network.ts';
import { UsageError } from '../../support/errors.ts';

const RETRIES = 2;
const DAY_MS = 24 * 3600_000;

/** An OpenAI-compatible server, and the one key that belongs to it. */
export interface Endpoint {
  name: string;
  baseUrl: string;
  key?: string;
  network: Network;
}

/** An address as people paste it: without a scheme or `/v1`, or with a slash or a route at the end. */
export function cleanBaseUrl(typed: string): string {
  const text = typed.trim();
  const isHostOnLan = /^[^/]*:\d+(\/|$)|^[^./]+(\/|$)|^[\d.]+(\/|$)|^[^/]*\.(local|lan)(\/|$)/i.test(text);
  const url = URL.parse(text.includes('://') ? text : `${isHostOnLan ? 'http' : 'https'}://${text}`);
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new UsageError(`"${text}" is not a web address. Give one such as http://localhost:11434/v1.`);
  }
  if (url.username || url.password || url.search) {
    throw new UsageError('The address holds a password or a query. Give the bare address, and the key on its own.');
  }
  const path = url.pathname.replace(/\/+$/, '').replace(/\/(chat\/completions|models)$/i, '');
  return url.origin + (path.replace(/\/V1$/, '/v1') || '/v1');
}

export const authorization = ({ key }: Endpoint): Record<string, string> =>
  key ? { authorization: `Bearer ${key}` } : {};

export async function clientFor(endpoint: Endpoint): Promise<OpenAI> {
  const { default: OpenAI } = await import('openai');
  return new OpenAI({
    baseURL: endpoint.baseUrl,
    apiKey: 'replaced below',
    maxRetries: RETRIES,
    timeout: DAY_MS,
    // The library adds headers from OPENAI_* variables, which are not meant for this server.
    fetch: (url, init) =>
      endpoint.network.fetch(url, {
        ...init,
        headers: { 'content-type': 'application/json', ...authorization(endpoint) },
      }),
  });
}
