import { z } from 'zod';

/** One of a few words, in any letter case and with stray spaces forgiven. */
const word = <const Words extends [string, ...string[]]>(...words: Words) =>
  z.string().trim().toLowerCase().pipe(z.enum(words));

const name = z.string().trim().min(1);
const count = (min: number, max: number) => z.int().min(min).max(max);

export const modeSchema = z.enum(['execute', 'plan']);
export type Mode = z.infer<typeof modeSchema>;

export type ModelKind = 'tool-calling' | 'guided' | 'none';

export const BUILT_IN = 'built-in';
export const NO_MODEL = { provider: 'none', id: 'none' };

/** For the built-in provider, `id` is a file in the models folder or the path of any GGUF file. */
export const modelRefSchema = z.strictObject({ provider: name.toLowerCase(), id: name });
export type ModelRef = z.infer<typeof modelRefSchema>;

export const sameModel = (a: ModelRef | undefined, b: ModelRef): boolean => a?.provider === b.provider && a.id === b.id;

export const providerSchema = z.strictObject({
  id: name.toLowerCase(),
  name,
  baseUrl: name,
  keyVariable: name.optional(),
});
export type Provider = z.infer<typeof providerSchema>;

export const modelTraitsSchema = modelRefSchema.extend({
  kind: word('tool-calling', 'guided').optional(),
  contextWindow: count(1024, 10_000_000).optional(),
});
export type ModelTraits = z.infer<typeof modelTraitsSchema>;

/** `target` is an app's name, or `server/name`. Without it the grant covers every target. */
const grantSchema = z.strictObject({ tool: name.toLowerCase(), target: name.optional() });
export type Grant = z.infer<typeof grantSchema>;

export const settingsSchema = z.strictObject({
  model: modelRefSchema.optional(),
  models: z.array(modelTraitsSchema).default([]),
  providers: z.array(providerSchema).default([]),
  readOnly: z.boolean().default(false),
  offline: z.boolean().default(false),
  grants: z.array(grantSchema).default([]),
  verifySeconds: count(1, 600).default(10),
  limits: z
    .strictObject({
      toolCalls: count(1, 1000).default(50),
      rounds: count(1, 500).default(25),
      resultKilobytes: count(1, 1024).default(48),
    })
    .prefault({}),
  builtIn: z
    .strictObject({
      imported: z.array(name).default([]),
      gpu: z.boolean().default(true),
      threads: count(1, 512).optional(),
      contextWindow: count(2048, 1_000_000).default(8192),
      thinkingTokens: count(0, 100_000).default(256),
      idleMinutes: z.number().positive().max(1440).default(10),
    })
    .prefault({}),
});
export type Settings = z.infer<typeof settingsSchema>;
