import type { z } from 'zod';
import type { Homelab } from '../connections/homelab.ts';
import type { Outcome, Plan } from '../contract/change.ts';
import type { Json, ToolResult } from '../contract/result.ts';
import type { Settings } from '../contract/settings.ts';

/** The I/O that a tool may use. It reaches for nothing else. */
export interface ToolContext {
  homelab: Homelab;
  settings: Settings;
  signal: AbortSignal;
  progress(text: string): void;
  /** Resolves with the user's reply, or undefined if there was none. */
  ask(question: string, choices: string[]): Promise<string | undefined>;
  /** Returns the names of the tools that came with them. */
  loadFamilies(families: string[]): string[];
}

/** One thing that people ask of a tool. Guided turns and preloading are built from these alone. */
export interface Intent {
  /** The line in a model's menu, such as `restart {app}`. */
  command: string;
  /** The call, with `{app}` where the name goes, and `{size}`, `{age}`, `{text}` or `{number}` for a detail. */
  args: Json;
  /** Ways to ask for it. Those of a change are commands, and one must match before it is picked unasked. */
  phrasings: string[];
  /** Picked when nothing else fits: one for a named app, and one for none. */
  isDefault?: boolean;
}

interface ToolBasics<Input> {
  name: string;
  family: string;
  /** One sentence. Every word of it is paid for in each request. */
  description: string;
  input: z.ZodType<Input>;
  intents: Intent[];
  /** What the step is called in the window. */
  label(input: Input): string;
}

export interface ReadTool<Input = unknown> extends ToolBasics<Input> {
  tier: 'read';
  run(input: Input, context: ToolContext): Promise<ToolResult>;
}

/** A plan as its tool drafts it. `data` is for `apply` and `verify`, and is neither shown nor stored. */
export interface Draft<Data> extends Omit<Plan, 'version' | 'tool' | 'tier'> {
  data: Data;
  /** Raises the tier for this case. */
  risky?: boolean;
  /** The name that was asked for matched the target only loosely. */
  loose?: boolean;
}

export interface Verdict extends ToolResult {
  outcome: Outcome;
}

export interface ChangeTool<Input = unknown, Data = unknown> extends ToolBasics<Input> {
  tier: 'change' | 'risky';
  /** Changes nothing. Returns a result instead of a plan when there is nothing to do. */
  prepare(input: Input, context: ToolContext): Promise<Draft<Data> | ToolResult>;
  apply(data: Data, context: ToolContext): Promise<void>;
  verify(data: Data, context: ToolContext): Promise<Verdict>;
}

export type Tool = ReadTool | ChangeTool;

export interface Family {
  name: string;
  /** A few words for the model, which reads them to decide what to load. */
  holds: string;
  tools: Tool[];
}

export const CORE = 'core';

// These two exist only so that TypeScript infers a tool's input from its schema.
export const readTool = <Input>(tool: ReadTool<Input>): ReadTool<Input> => tool;
export const changeTool = <Input, Data>(tool: ChangeTool<Input, Data>): ChangeTool<Input, Data> => tool;
