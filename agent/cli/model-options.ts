import { type Command, Option } from 'commander';
import { BUILT_IN, NO_MODEL } from '../contract/settings.ts';
import type { ModelChoice } from '../models/chooser.ts';
import { cleanBaseUrl } from '../models/openai/endpoint.ts';
import { cleanKey } from '../models/providers.ts';
import type { Steward } from '../steward.ts';
import { UsageError } from '../support/errors.ts';
import { typedPath } from '../support/paths.ts';

export interface ModelOptions {
  baseUrl?: string;
  /** An id, or false after `--no-model`. */
  model?: string | false;
  gguf?: string;
  guided?: boolean;
  toolCalling?: boolean;
}

export const withModelOptions = (command: Command): Command =>
  command
    .option('--base-url <url>', 'an OpenAI-compatible server; its key comes from STEWARD_API_KEY')
    .option('--model <id>', 'the model on that server')
    .option('--gguf <file>', 'run this GGUF file with the built-in llama.cpp')
    .option('--no-model', "answer with the findings' own sentences")
    .option('--guided', 'let code pick the steps, whatever the model')
    .addOption(new Option('--tool-calling', 'let the model pick the steps, even a weak one').conflicts('guided'));

/** The model that the flags name, or else the one from Settings. */
export function modelChoice(
  steward: Steward,
  { baseUrl, model, gguf, guided, toolCalling }: ModelOptions,
): ModelChoice {
  const kind = guided ? 'guided' : toolCalling ? 'tool-calling' : undefined;
  if ([model === false, gguf !== undefined, baseUrl !== undefined].filter(Boolean).length > 1) {
    throw new UsageError('--no-model, --gguf and --base-url each choose a model. Give only one.');
  }
  const id = model ? model.trim() : '';
  if ((baseUrl !== undefined) !== (id !== '')) throw new UsageError('--base-url and --model go together. Give both.');
  if (baseUrl !== undefined) {
    const key = cleanKey(process.env.STEWARD_API_KEY);
    if (key) steward.redactor.learn(key);
    const address = cleanBaseUrl(baseUrl);
    return { endpoint: { name: new URL(address).host, baseUrl: address, key, network: steward.network }, id, kind };
  }
  if (gguf !== undefined) return { provider: BUILT_IN, id: typedPath(gguf), kind };
  return { ...((model !== false && steward.chosenModel()) || NO_MODEL), kind };
}
