import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import modelList from '../../assets/models.json' with { type: 'json' };
import { cacheEntry, say } from './cache.mjs';
import { condaProgram } from './conda.mjs';
import { startOllama } from './ollama.ts';
import { runQuietly } from './processes.ts';

const REPOSITORY = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';
const WEIGHTS = 'model.safetensors';
const WEIGHTS_SHA256 = 'f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8';
const FILES = [
  'config.json',
  'generation_config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  WEIGHTS,
];
const MODEL_FILE = 'SmolLM2-1.7B-Instruct-Q4_0.gguf';

const hubUrl = (repository: string, file: string): string =>
  `https://huggingface.co/${repository}/resolve/main/${file}`;

export const llamaCppProgram = (program: string): string => condaProgram(program, 'llama.cpp=*=cpu*');

export async function downloadFromHub(repository: string, files: string[], folder: string): Promise<void> {
  for (const file of files) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    const response = await fetch(hubUrl(repository, file));
    if (!response.ok || !response.body) throw new Error(`${response.url} answered ${response.status}.`);
    await pipeline(response.body, createWriteStream(join(folder, file)));
  }
}

export async function hubServesDefaultModel(): Promise<boolean> {
  const model = modelList.find(({ size }) => size === 'recommended');
  if (!model) return false;
  const response = await fetch(hubUrl(model.repository, model.file), {
    method: 'HEAD',
    signal: AbortSignal.timeout(10_000),
  });
  return response.ok;
}

export function preparedModel(): string | undefined {
  const entry = cacheEntry('smollm2');
  return entry.isReady ? join(entry.folder, MODEL_FILE) : undefined;
}

/** Converts SmolLM2-1.7B from its published weights, once. Tests and benchmarks run on this file. */
export async function prepareModel(): Promise<string> {
  const entry = cacheEntry('smollm2');
  const model = join(entry.folder, MODEL_FILE);
  if (entry.isReady) return model;

  say(`Preparing SmolLM2-1.7B in ${entry.folder} (a 3.4 GB download, once)`);
  entry.clear();
  const scratch = join(entry.folder, 'scratch');
  const weights = join(scratch, 'weights');
  await downloadFromHub(REPOSITORY, FILES, weights);
  const hash = createHash('sha256');
  await pipeline(createReadStream(join(weights, WEIGHTS)), hash);
  if (hash.digest('hex') !== WEIGHTS_SHA256) throw new Error(`${WEIGHTS} arrived damaged. Run this again.`);

  const ollama = await startOllama(scratch);
  const unquantized = await ollama.create('smollm2', weights).finally(ollama.stop);
  // Without the override, the file would split text differently from the way the model was trained.
  await runQuietly(llamaCppProgram('llama-quantize'), [
    '--override-kv',
    'tokenizer.ggml.pre=str:smollm',
    unquantized,
    model,
    'Q4_0',
  ]);
  rmSync(scratch, { recursive: true });
  entry.finish();
  return model;
}
