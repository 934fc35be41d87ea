import type { Settings } from '../contract/settings.ts';
import type { ModelInfo, Turn } from '../contract/turn.ts';
import type { Message, ModelRequest, ToolSchema } from '../models/model.ts';
import { BYTES_PER_TOKEN, estimateTokens } from '../support/text.ts';
import { CORE } from '../tools/tool.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import { type Entry, entriesOf } from './history.ts';
import { SYSTEM_PROMPT } from './prompt.ts';

/** Shares of the context window. */
const FOR_ONE_RESULT = 0.25;
const FOR_THE_PROMPT = 0.85;
const MIN_RESULT_BYTES = 400;

const tokensOf = (message: Message): number =>
  estimateTokens(message.text) + (message.role === 'assistant' ? estimateTokens(JSON.stringify(message.calls)) : 20);

export const familiesOf = (turns: Turn[]): string[] =>
  turns.flatMap((turn) => [...turn.families, ...turn.rounds.flatMap((round) => round.families)]);

/** A family stays loaded in its chat, even once the turn that loaded it has left the window. */
function toolsOf(turns: Turn[], entries: Entry[], toolbox: Toolbox): ToolSchema[] {
  return [...new Set([CORE, ...familiesOf(turns)])].flatMap((family) => {
    const arrivedWith =
      family === CORE
        ? undefined
        : Math.max(
            entries.findIndex(({ families }) => families.includes(family)),
            0,
          );
    return toolbox.schemas(family).map((schema) => ({ ...schema, arrivedWith }));
  });
}

/** The chat as the next request. Where it does not fit, the oldest turns go first, then results shrink. */
export function buildRequest(
  turns: Turn[],
  toolbox: Toolbox,
  model: ModelInfo,
  limits: Settings['limits'],
): ModelRequest {
  const fixedTokens = estimateTokens(SYSTEM_PROMPT + JSON.stringify(toolsOf(turns, [], toolbox)));
  // Guided turns send their model one result at a time, never this history.
  const room = model.kind === 'tool-calling' ? model.contextWindow * FOR_THE_PROMPT - fixedTokens : Infinity;
  const sizeOf = (entries: Entry[]): number => entries.reduce((sum, { message }) => sum + tokensOf(message), 0);

  let resultBytes = Math.min(
    limits.resultKilobytes * 1024,
    Math.floor(model.contextWindow * FOR_ONE_RESULT * BYTES_PER_TOKEN),
  );
  let entries: Entry[] = [];
  for (const turn of turns.toReversed()) {
    const earlier = [...entriesOf(turn, resultBytes), ...entries];
    if (entries.length && sizeOf(earlier) > room) break;
    entries = earlier;
  }
  while (sizeOf(entries) > room && resultBytes > MIN_RESULT_BYTES) {
    resultBytes = Math.max(Math.floor(resultBytes / 2), MIN_RESULT_BYTES);
    entries = turns.slice(-1).flatMap((turn) => entriesOf(turn, resultBytes));
  }
  return {
    system: SYSTEM_PROMPT,
    messages: entries.map(({ message }) => message),
    tools: toolsOf(turns, entries, toolbox),
  };
}
