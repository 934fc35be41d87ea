import type { Outcome } from './change.ts';
import type { Json, ToolResult } from './result.ts';
import type { Mode, ModelKind } from './settings.ts';

export type StepStatus = 'running' | 'waiting' | 'done' | 'failed' | 'refused' | 'declined' | 'stopped';

/** One tool call and what came of it. */
export interface Step {
  id: string;
  tool: string;
  args: Json;
  label: string;
  status: StepStatus;
  progress?: string;
  result?: ToolResult;
  /** Present once a change has been applied. */
  outcome?: Outcome;
}

export interface Usage {
  input: number;
  output: number;
  /** The part of `input` that the model did not have to read again. */
  cached: number;
  estimated?: boolean;
}

/** What a provider needs sent back unchanged. Only the model that wrote it ever sees it again. */
export interface Replay {
  model: string;
  data: unknown;
}

/** One reply of the model, and the steps that it asked for. */
export interface Round {
  text: string;
  reasoning: string;
  steps: Step[];
  /** Tool families that were loaded during these steps. */
  families: string[];
  usage?: Usage;
  replay?: Replay;
  /** Why the model's own words gave way to Steward's, if they did. */
  replacedBecause?: string;
}

export interface ModelInfo {
  provider: string;
  name: string;
  kind: ModelKind;
  contextWindow: number;
}

export type TurnStatus = 'running' | 'done' | 'stopped' | 'limit' | 'failed' | 'interrupted';

/** A question and everything that answered it. Stored as it stands here. */
export interface Turn {
  id: string;
  chatId: string;
  question: string;
  mode: Mode;
  startedAt: number;
  timeZone: string;
  status: TurnStatus;
  /** Tool families that were loaded for the question before the first round. */
  families: string[];
  rounds: Round[];
  model?: ModelInfo;
  progress?: Progress;
  /** Why the turn ended early, and what to do next. */
  notice?: string;
}

export interface Progress {
  label: string;
  fraction?: number;
}

export interface Chat {
  id: string;
  title: string;
  mode: Mode;
  updatedAt: number;
  running: boolean;
}

export const stepsOf = (turn: Turn): Step[] => turn.rounds.flatMap((round) => round.steps);

export const answerOf = (turn: Turn): string =>
  turn.rounds
    .map((round) => round.text.trim())
    .filter(Boolean)
    .join('\n\n');

export function totalUsage(usages: (Usage | undefined)[]): Usage {
  const sum = (key: 'input' | 'output' | 'cached'): number =>
    usages.reduce((total, usage) => total + (usage?.[key] ?? 0), 0);
  const estimated = usages.some((usage) => usage?.estimated);
  return { input: sum('input'), output: sum('output'), cached: sum('cached'), ...(estimated && { estimated }) };
}
