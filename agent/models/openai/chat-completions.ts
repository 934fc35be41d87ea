import type { ChatCompletionCreateParamsStreaming, ChatCompletionMessageParam } from 'openai/resources';
import type { ModelInfo } from '../../contract/turn.ts';
import { estimateTokens } from '../../support/text.ts';
import {
  type Message,
  type Model,
  type ModelReply,
  type ModelRequest,
  type ModelStream,
  parseCall,
  userText,
} from '../model.ts';
import { clientFor, type Endpoint } from './endpoint.ts';
import { providerError } from './errors.ts';
import { ReplyBuilder } from './reply.ts';

/** Mistral's templates take nine letters or digits and nothing else. */
const wireId = (id: string): string => id.slice(0, 9);

function wireMessage(message: Message, isChoice: boolean): ChatCompletionMessageParam {
  switch (message.role) {
    case 'user':
      return { role: 'user', content: userText(message) };
    case 'tool':
      return { role: 'tool', tool_call_id: wireId(message.step.id), content: message.text };
    case 'assistant': {
      const calls = message.calls.map(({ id, tool, args }) => ({
        id: wireId(id),
        type: 'function' as const,
        function: { name: tool.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed', arguments: JSON.stringify(args) },
      }));
      const content = isChoice ? JSON.stringify({ choice: message.text }) : message.text;
      return { role: 'assistant', content, tool_calls: calls.length ? calls : undefined };
    }
  }
}

function requestBody(
  model: string,
  { system, messages, tools, choices, maxTokens, lane }: ModelRequest,
): ChatCompletionCreateParamsStreaming {
  const schema = {
    type: 'object',
    properties: { choice: { type: 'string', enum: choices } },
    required: ['choice'],
    additionalProperties: false,
  };
  return {
    model,
    stream: true,
    stream_options: { include_usage: true },
    messages: [
      { role: 'system', content: system },
      ...messages.map((message) => wireMessage(message, Boolean(choices))),
    ],
    tools: tools.length
      ? tools.map(({ name, description, parameters }) => ({
          type: 'function',
          function: { name, description, parameters },
        }))
      : undefined,
    response_format: choices && { type: 'json_schema', json_schema: { name: 'choice', strict: true, schema } },
    max_tokens: maxTokens,
    // Some large models refuse a temperature, but the small ones that need guiding wander without it.
    temperature: lane ? 0 : undefined,
  };
}

/** A model behind any OpenAI-compatible server. */
export class ChatCompletionsModel implements Model {
  readonly info: ModelInfo;
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint, info: ModelInfo) {
    this.#endpoint = endpoint;
    this.info = info;
  }

  async respond(request: ModelRequest, { signal, emit }: ModelStream): Promise<ModelReply> {
    const body = requestBody(this.info.name, request);
    const builder = new ReplyBuilder(emit);
    try {
      const client = await clientFor(this.#endpoint);
      for await (const chunk of await client.chat.completions.create(body, { signal })) builder.add(chunk);
      const { text, calls, usage } = builder.finish();
      return {
        text: request.choices ? String(parseCall('', text).args.choice ?? text) : text,
        calls,
        usage: usage ?? {
          input: estimateTokens(JSON.stringify(body)),
          output: estimateTokens(text + JSON.stringify(calls)),
          cached: 0,
          estimated: true,
        },
      };
    } catch (error) {
      signal.throwIfAborted();
      throw providerError(error, this.#endpoint);
    }
  }
}
