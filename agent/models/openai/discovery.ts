import { z } from 'zod';
import type { ModelTraits } from '../../contract/settings.ts';
import { authorization, clientFor, type Endpoint } from './endpoint.ts';
import { providerError } from './errors.ts';

const PATIENCE_MS = 5000;

const llamaCppProps = z.object({
  default_generation_settings: z.object({ n_ctx: z.number() }),
  chat_template_caps: z.object({ supports_tools: z.boolean().optional() }).optional(),
});
const ollamaModel = z.object({ capabilities: z.array(z.string()) });
/** What Ollama gives a model over this protocol on an ordinary computer, whatever the model could take. */
const OLLAMA_WINDOW = 4096;

export async function listModels(endpoint: Endpoint): Promise<string[]> {
  try {
    const { data } = await (await clientFor(endpoint)).models.list({ timeout: PATIENCE_MS * 2, maxRetries: 0 });
    return data.map(({ id }) => id).sort();
  } catch (error) {
    throw providerError(error, endpoint);
  }
}

async function ask<Shape>(
  endpoint: Endpoint,
  route: string,
  shape: z.ZodType<Shape>,
  body?: object,
): Promise<Shape | undefined> {
  const request = { method: body ? 'POST' : 'GET', body: JSON.stringify(body), headers: authorization(endpoint) };
  return endpoint.network
    .fetch(endpoint.baseUrl.replace(/\/v1$/, '') + route, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) })
    .then(async (response) => shape.parse(await response.json()))
    .catch(() => undefined);
}

/** What llama.cpp and Ollama say about a model. Given tools that a model lacks, llama.cpp would drop them in silence. */
export async function reportedTraits(
  endpoint: Endpoint,
  model: string,
): Promise<Pick<ModelTraits, 'kind' | 'contextWindow'>> {
  const props = await ask(endpoint, '/props', llamaCppProps);
  if (props) {
    const kind = props.chat_template_caps?.supports_tools === false ? 'guided' : undefined;
    return { kind, contextWindow: props.default_generation_settings.n_ctx || undefined };
  }
  const shown = await ask(endpoint, '/api/show', ollamaModel, { model });
  return shown
    ? { kind: shown.capabilities.includes('tools') ? undefined : 'guided', contextWindow: OLLAMA_WINDOW }
    : {};
}
