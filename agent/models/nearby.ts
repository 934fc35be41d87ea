import { type NearbyProvider, PROVIDER_KINDS, PROVIDER_PRESETS } from '../contract/providers.ts';
import type { Providers } from './providers.ts';

const PATIENCE_SECONDS = 3;

/** The model servers that answer on this computer, at their usual ports. It sends no key, and saves nothing. */
export async function findNearby(providers: Providers): Promise<NearbyProvider[]> {
  const kinds = PROVIDER_KINDS.filter((kind) => URL.parse(PROVIDER_PRESETS[kind].baseUrl)?.hostname === 'localhost');
  const answers = await Promise.allSettled(
    kinds.map(async (kind) => {
      const { name, baseUrl } = PROVIDER_PRESETS[kind];
      const endpoint = providers.endpointAt({ id: kind, kind, name, baseUrl }, undefined);
      const limits = { ...endpoint.limits, lanSilenceSeconds: PATIENCE_SECONDS };
      return { kind, name, baseUrl: endpoint.baseUrl, models: await providers.models({ ...endpoint, limits }) };
    }),
  );
  return answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : []));
}
