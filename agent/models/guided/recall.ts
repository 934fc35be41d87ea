import { isDeepStrictEqual } from 'node:util';
import { isProblem, type ToolCall } from '../../contract/result.ts';
import type { Step } from '../../contract/turn.ts';
import type { Message } from '../model.ts';

/** What a follow-up can point back to. */
export interface Recall {
  /** The apps that each earlier turn was about, latest turn first. */
  subjects: string[][];
  /** What the user last asked of an app, for "and plex?". */
  lastRequest?: ToolCall;
  /** What the last turn proposed or planned and did not do, for "go ahead". */
  leftUndone: ToolCall[];
  declined: ToolCall[];
}

const callOf = ({ tool, args }: ToolCall): ToolCall => ({ tool, args });

export const isSameCall = (a: ToolCall, b: ToolCall): boolean =>
  a.tool === b.tool && isDeepStrictEqual({ ...a.args, server: undefined }, { ...b.args, server: undefined });

function subjectsOf(steps: Step[]): string[] {
  const asked = steps.flatMap(({ args, status }) =>
    typeof args.name === 'string' && status !== 'failed' ? [args.name] : [],
  );
  const found = steps
    .flatMap(({ result }) => result?.findings ?? [])
    .filter((finding) => finding.target.kind === 'app' && isProblem(finding));
  return [...new Set(asked.length ? asked : found.map(({ target }) => target.id))];
}

function undoneIn(steps: Step[]): ToolCall[] {
  const held = steps.filter(({ status }) => ['refused', 'declined', 'stopped'].includes(status));
  const fixes = steps
    .flatMap(({ result, outcome }) => (outcome ? [] : (result?.findings ?? [])))
    .flatMap(({ fix }) => fix ?? []);
  return (held.length ? held : fixes.filter((fix) => !steps.some((step) => isSameCall(step, fix)))).map(callOf);
}

export function recall(earlier: Message[]): Recall {
  const turns: Step[][] = [];
  for (const message of earlier) {
    if (message.role === 'user') turns.unshift([]);
    if (message.role === 'tool') turns[0]?.push(message.step);
  }
  const withSteps = turns.filter((steps) => steps.length);
  const [latest = []] = withSteps;
  const lastRequest = latest.find(({ args }) => typeof args.name === 'string');
  return {
    subjects: withSteps.map(subjectsOf).filter((names) => names.length),
    lastRequest: lastRequest && callOf(lastRequest),
    leftUndone: undoneIn(latest),
    declined: turns
      .flat()
      .filter(({ status }) => status === 'declined')
      .map(callOf),
  };
}
