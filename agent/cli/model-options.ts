import { type Command, InvalidArgumentError, Option } from 'commander';
import { BUILT_IN, NO_MODEL } from '../contract/names.ts';
import { ALL_EFFORTS, EFFORTS, PROVIDER_KINDS, PROVIDER_PRESETS, type ProviderKind } from '../contract/providers.ts';
import type { ModelChoice } from '../models/chooser.ts';
import { cleanBaseUrl, type Endpoint } from '../models/remote/endpoint.ts';
import type { Steward } from '../steward.ts';
import { UsageError } from '../support/errors.ts';
import { typedPath } from '../support/paths.ts';
import { squash } from '../support/text.ts';

export interface ModelOptions {
  provider?: string;
  baseUrl?: string;
  /** An id, or false after `--no-model`. */
  model?: string | false;
  gguf?: string;
  guided?: boolean;
  toolCalling?: boolean;
  effort?: ModelChoice['effort'];
  window?: number;
}

function effortNamed(typed: string): ModelChoice['effort'] {
  const word = typed.trim().toLowerCase();
  const effort = ALL_EFFORTS.find((each) =>
    [EFFORTS[each].letter.toLowerCase(), ...EFFORTS[each].levels].includes(word),
  );
  if (!effort && word !== 'a' && word !== 'auto') throw new InvalidArgumentError('Give 0, S, M, L, XL or A.');
  return effort ?? 'auto';
}

function windowOf(typed: string): number {
  if (!/^\d{4,7}$/.test(typed.trim()) || Number(typed) < 1024)
    throw new InvalidArgumentError('Give a number of tokens from 1024.');
  return Number(typed);
}

export const withModelOptions = (command: Command): Command =>
  command
    .option('--provider <name>', 'a saved provider, or a kind such as anthropic with its key in STEWARD_API_KEY')
    .option('--base-url <url>', 'an OpenAI-compatible server; its key comes from STEWARD_API_KEY')
    .option('--model <id>', 'the model there')
    .option('--effort <letter>', 'how much it thinks: 0, S, M, L, XL, or A for its own default', effortNamed)
    .option('--window <tokens>', 'its context window', windowOf)
    .option('--gguf <file>', 'run this GGUF file with the built-in llama.cpp')
    .option('--no-model', "answer with the findings' own sentences")
    .option('--guided', 'let code pick the steps, whatever the model')
    .addOption(new Option('--tool-calling', 'let the model pick the steps, even a weak one').conflicts('guided'));

export function kindNamed(typed: string): ProviderKind {
  const kind = PROVIDER_KINDS.find((each) => [each, PROVIDER_PRESETS[each].name].map(squash).includes(squash(typed)));
  if (!kind)
    throw new UsageError(`There is no provider "${typed.trim()}". The kinds are ${PROVIDER_KINDS.join(', ')}.`);
  return kind;
}

/** One that is not saved. No saved key goes with it. */
function namedEndpoint({ providers, redactor }: Steward, { provider, baseUrl }: ModelOptions): Endpoint {
  const kind = provider === undefined ? undefined : kindNamed(provider);
  const preset = PROVIDER_PRESETS[kind ?? 'compatible'];
  const address = cleanBaseUrl(baseUrl ?? preset.baseUrl, kind);
  const name = baseUrl === undefined ? preset.name : new URL(address).host;
  const endpoint = providers.endpointAt({ id: '', name, kind, baseUrl: address }, process.env.STEWARD_API_KEY);
  if (endpoint.key) redactor.learn(endpoint.key);
  return endpoint;
}

/** The model that the flags name, or else the one from Settings. */
export async function modelChoice(steward: Steward, options: ModelOptions): Promise<ModelChoice> {
  const { provider, baseUrl, model, gguf, guided, toolCalling, effort, window: contextWindow } = options;
  const traits = { kind: guided ? 'guided' : toolCalling ? 'tool-calling' : undefined, effort, contextWindow } as const;
  const isRemote = (provider ?? baseUrl) !== undefined;
  if ([model === false, gguf !== undefined, isRemote].filter(Boolean).length > 1)
    throw new UsageError('--no-model, --gguf, and --provider or --base-url each choose a model. Give only one.');
  const id = model ? model.trim() : '';
  if (provider === undefined && isRemote !== (id !== ''))
    throw new UsageError('--base-url (or --provider) and --model go together. Give both.');
  if (gguf !== undefined) return { provider: BUILT_IN, id: typedPath(gguf), ...traits };
  if (!isRemote) return { ...((model !== false && steward.chosenModel()) || NO_MODEL), ...traits };
  const saved =
    baseUrl === undefined &&
    steward.settings.read().providers.find((each) => [each.id, each.name].map(squash).includes(squash(provider ?? '')));
  const endpoint = saved ? await steward.providers.endpoint(saved.id) : namedEndpoint(steward, options);
  return {
    ...(saved ? { provider: saved.id } : { endpoint }),
    id: id || (await steward.models.defaultOf(endpoint)),
    ...traits,
  };
}
