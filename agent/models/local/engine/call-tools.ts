import { LlamaChat } from 'node-llama-cpp';
import { type ModelReply, type ModelRequest, type ModelStream, parseCall } from '../../model.ts';
import { withoutNulls } from './grammar-schema.ts';
import type { Lane } from './lane.ts';
import { functionsOf, type Prompt, type Prompter, type Written } from './prompter.ts';

interface Job {
  lane: Lane;
  prompt: Prompt;
  prompter: Prompter;
  request: ModelRequest;
  maxTokens: number;
  thinkingTokens: number;
}

const MAX_ANSWER_TOKENS = 1024;
/** A small model that has written the same words three times over will go on until its window is full. */
const REPEATS_ITSELF = /(\p{L}{3}.{12,200}?)\1\1/su;
const TAIL_LENGTH = 650;
const MAX_CALLS_AT_ONCE = 6;
/** Room for a long Compose file. The library's own limit does not count within a call. */
const MAX_REPLY_TOKENS = 4096;
const CUT_OFF = 'The model cut the answer off at its length limit. Ask for less at once, or choose a larger window.';

/** One reply of a tool-calling model. Names and arguments are written under a grammar. */
export async function callTools(job: Job, stream: ModelStream): Promise<ModelReply & { output: number }> {
  const { lane, prompt, prompter, request, thinkingTokens } = job;
  await lane.readMostOf(prompt.tokens, stream);
  const chat = new LlamaChat({ contextSequence: lane.sequence, chatWrapper: prompter.wrapperFor(request) });
  const goingInCircles = new AbortController();
  let tail = '';
  const before = lane.sequence.tokenMeter.usedOutputTokens;
  const output = (): number => lane.sequence.tokenMeter.usedOutputTokens - before;
  const isEndless = (): boolean => output() > MAX_REPLY_TOKENS + thinkingTokens;
  const {
    response,
    fullResponse,
    functionCalls = [],
    metadata,
  } = await chat
    .generateResponse(prompt.history, {
      functions: functionsOf(request.tools),
      maxParallelFunctionCalls: MAX_CALLS_AT_ONCE,
      maxTokens: Math.min(job.maxTokens, MAX_ANSWER_TOKENS + thinkingTokens),
      budgets: { thoughtTokens: thinkingTokens, includeCurrentResponse: false },
      signal: AbortSignal.any([stream.signal, goingInCircles.signal]),
      stopOnAbortSignal: true,
      onFunctionCallParamsChunk: () => isEndless() && goingInCircles.abort(),
      onResponseChunk({ text, segmentType }) {
        if (text) stream.emit({ type: segmentType === 'thought' ? 'reasoning.delta' : 'text.delta', text });
        tail = (tail + text).slice(-TAIL_LENGTH);
        if (REPEATS_ITSELF.test(tail)) goingInCircles.abort();
      },
    })
    .finally(() => chat.dispose());
  stream.signal.throwIfAborted();
  const wasCut = isEndless() || (metadata.stopReason === 'maxTokens' && !request.maxTokens);
  if (wasCut && functionCalls.length === 0) throw new Error(CUT_OFF);
  const written: Written = { parts: fullResponse, rawCalls: functionCalls.map(({ raw }) => raw) };
  return {
    text: response,
    calls: functionCalls.map(({ functionName, params }) => parseCall(functionName, withoutNulls(params))),
    replay: { model: prompter.modelName, data: written },
    output: output(),
  };
}
