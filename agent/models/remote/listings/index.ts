import { type ModelFacts, PROVIDER_PRESETS, type ProviderKind } from '../../../contract/providers.ts';
import { byVersion } from '../../../support/text.ts';
import { copilotModels } from '../copilot.ts';
import { type Endpoint, isOnLan } from '../endpoint.ts';
import { providerError, Refusal } from '../errors.ts';
import { anthropicModels, mistralModels, openAiModels, openRouterModels } from './cloud.ts';
import type { Listing } from './reading.ts';
import {
  liteLlmModels,
  llamaCppModels,
  lmStudioModels,
  ollamaModels,
  plainModels,
  proxiedOllamaModel,
} from './self-hosted.ts';

/** The first that a server answers counts. Older versions, and some keys, have only the plain list. */
const LISTINGS: Record<ProviderKind, Listing[]> = {
  openrouter: [openRouterModels],
  openai: [openAiModels],
  anthropic: [anthropicModels],
  mistral: [mistralModels],
  copilot: [copilotModels],
  ollama: [ollamaModels],
  lmstudio: [lmStudioModels, plainModels],
  llamacpp: [llamaCppModels, plainModels],
  litellm: [liteLlmModels, plainModels],
  compatible: [llamaCppModels, ollamaModels, proxiedOllamaModel, lmStudioModels, plainModels],
};

/** Asks a provider what its models are. With `only`, the others may be left out. */
export async function listModels(endpoint: Endpoint, only?: string): Promise<ModelFacts[]> {
  // LiteLLM is mostly a way to the cloud, and so is a cloud service at a local address.
  const isPrivate = isOnLan(endpoint) && endpoint.kind !== 'litellm' && !PROVIDER_PRESETS[endpoint.kind].needsKey;
  let failure: unknown;
  for (const listing of LISTINGS[endpoint.kind]) {
    try {
      const byId = new Map((await listing(endpoint, only)).map((facts) => [facts.id, { isPrivate, ...facts }]));
      return [...byId.values()].sort((a, b) => byVersion(a.id, b.id));
    } catch (error) {
      failure = error;
      const hasAnswered =
        error instanceof Refusal || error instanceof SyntaxError || (error as Error).constructor === Error;
      if (!hasAnswered) break;
    }
  }
  throw providerError(failure, endpoint);
}
