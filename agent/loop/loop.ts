import type { TurnChange } from '../contract/events.ts';
import type { Settings } from '../contract/settings.ts';
import type { Step } from '../contract/turn.ts';
import type { Call, Model, ModelRequest } from '../models/model.ts';
import { untilAborted } from '../support/abort.ts';
import { Allowance } from './allowance.ts';

export interface LoopContext {
  model: Model;
  limits: Settings['limits'];
  signal: AbortSignal;
  /** The chat as it stands, with all that has been emitted so far. */
  request(): ModelRequest;
  emit(change: TurnChange): void;
  onlyReads(call: Call): boolean;
  /** Never rejects: a bad call comes back as a failed step. */
  run(call: Call): Promise<Step>;
}

/**
 * Asks the model, runs what it calls for, and repeats until it calls for nothing. Resolves with the
 * limit that cut it short, if one did. Rejects when the model fails or the signal fires.
 */
export async function runLoop(context: LoopContext): Promise<string | undefined> {
  const { model, signal, emit } = context;
  const allowance = new Allowance(context.limits);
  const stream = { signal, emit: (change: TurnChange) => signal.aborted || emit(change) };

  let isFirstRound = true;
  while (allowance.takeRound()) {
    signal.throwIfAborted();
    const request = context.request();
    emit({ type: 'round.started' });
    const { text, calls, usage, replay } = await untilAborted(model.respond(request, stream), signal);
    emit({ type: 'round.ended', usage, replay });
    if (isFirstRound && calls.length === 0 && !text.trim())
      throw new Error('The model sent an empty answer. Ask again, or choose another model.');
    if (calls.length === 0) return undefined;
    isFirstRound = false;

    for (const batch of inBatches(calls, context.onlyReads)) {
      signal.throwIfAborted();
      const steps = await Promise.all(batch.flatMap((call) => allowance.takeCall(call) ?? []).map(context.run));
      if (steps.some((step) => step.outcome)) allowance.forgetReads(context.onlyReads);
    }
    if (allowance.exceeded) break;
  }
  signal.throwIfAborted();
  return allowance.exceeded;
}

/** Neighbouring reads run together. A change runs alone, after what was called before it. */
function inBatches(calls: Call[], onlyReads: (call: Call) => boolean): Call[][] {
  const batches: Call[][] = [];
  for (const call of calls) {
    const open = batches.at(-1);
    if (open?.every(onlyReads) && onlyReads(call)) open.push(call);
    else batches.push([call]);
  }
  return batches;
}
