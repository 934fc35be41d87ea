import type { Usage } from '../../contract/turn.ts';
import { type ModelReply, type ModelStream, parseCall } from '../model.ts';
import { splitThinking } from './think-tags.ts';

interface CallDelta {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: unknown };
}

/** A chunk as compatible servers really send it, which is looser than OpenAI's own type. */
export interface Chunk {
  choices?: {
    delta?: {
      content?: string | null;
      reasoning?: string | null;
      reasoning_content?: string | null;
      tool_calls?: CallDelta[] | null;
    };
    finish_reason?: string | null;
  }[];
  usage?: {
    prompt_tokens: number;
    completion_tokens: number;
    prompt_tokens_details?: { cached_tokens?: number } | null;
  } | null;
}

interface PartialCall {
  index?: number;
  id?: string;
  name: string;
  written: string;
}

/** Puts one reply together from its chunks, and passes on its text as it comes. */
export class ReplyBuilder {
  readonly #emit: ModelStream['emit'];
  readonly #calls: PartialCall[] = [];
  #written = '';
  #shown = { reasoning: '', text: '' };
  #finishReason?: string;
  #usage?: Usage;

  constructor(emit: ModelStream['emit']) {
    this.#emit = emit;
  }

  add({ choices, usage }: Chunk): void {
    if (usage) {
      this.#usage = {
        input: usage.prompt_tokens,
        output: usage.completion_tokens,
        cached: usage.prompt_tokens_details?.cached_tokens ?? 0,
      };
    }
    const { delta = {}, finish_reason } = choices?.[0] ?? {};
    this.#finishReason = finish_reason || this.#finishReason;
    const reasoning = delta.reasoning_content || delta.reasoning;
    if (reasoning) this.#emit({ type: 'reasoning.delta', text: reasoning });
    for (const call of delta.tool_calls ?? []) this.#addToCall(call);
    this.#written += delta.content ?? '';
    this.#show(false);
  }

  /** A stream that ended early is a failure, never a short answer. */
  finish(): ModelReply {
    if (!this.#finishReason || this.#finishReason === 'error') throw new Error('its answer broke off before the end');
    this.#show(true);
    return {
      text: this.#shown.text,
      calls: this.#calls.map(({ name, written }) => parseCall(name, written)),
      usage: this.#usage,
    };
  }

  /** Servers leave out, repeat or change `index` and `id`. Only a name with a new one of either starts a call. */
  #addToCall({ index, id, function: { name, arguments: part = '' } = {} }: CallDelta): void {
    let call = this.#calls.findLast((open) => index === undefined || open.index === index);
    if (!call || (name && call.name && (id ? id !== call.id : name !== call.name))) {
      call = { index, name: '', written: '' };
      this.#calls.push(call);
    }
    call.id ||= id;
    call.name ||= name ?? '';
    call.written += typeof part === 'object' && part ? JSON.stringify(part) : (part ?? '');
  }

  #show(isComplete: boolean): void {
    const [before, now] = [this.#shown, splitThinking(this.#written, isComplete)];
    this.#shown = now;
    if (now.reasoning.length > before.reasoning.length)
      this.#emit({ type: 'reasoning.delta', text: now.reasoning.slice(before.reasoning.length) });
    if (!now.text.startsWith(before.text)) this.#emit({ type: 'text.replaced', text: now.text });
    else if (now.text !== before.text) this.#emit({ type: 'text.delta', text: now.text.slice(before.text.length) });
  }
}
