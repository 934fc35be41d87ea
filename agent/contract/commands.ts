import { z } from 'zod';
import { type AuditEntry, answerSchema } from './change.ts';
import type { NumberedEvent } from './events.ts';
import { type ModelRef, modelRefSchema, modelTraitsSchema, modeSchema, providerSchema } from './settings.ts';
import type { AppState, ModelCheck, ProviderStatus } from './state.ts';
import type { Turn } from './turn.ts';

export const MAX_QUESTION_LENGTH = 32_000;

const nothing = z.strictObject({});
const byId = z.strictObject({ id: z.string() });

/** Every command that the window can send, with the input that the main process accepts for it. */
export const commandInputs = {
  'state.get': nothing,
  'chat.open': byId,
  'chat.send': z.strictObject({
    chatId: z.string().optional(),
    text: z.string(),
    mode: modeSchema,
    withoutModel: z.boolean().optional(),
  }),
  'chat.takeReturned': nothing,
  'chat.stop': byId,
  'chat.setMode': byId.extend({ mode: modeSchema }),
  'chat.delete': byId,
  'request.answer': byId.extend({ answer: answerSchema }),
  'audit.list': z.strictObject({ limit: z.int().positive() }),
  'settings.update': z.record(z.string(), z.unknown()),
  'provider.list': nothing,
  'provider.save': providerSchema.partial({ id: true }).extend({ key: z.string().trim().optional() }),
  'provider.remove': byId,
  'provider.removeKey': byId,
  'provider.models': byId,
  'model.setTraits': modelTraitsSchema,
  'model.check': modelRefSchema,
  'model.warm': nothing,
  'model.unload': nothing,
  'model.download': byId,
  'model.pauseDownload': byId,
  'model.import': z.strictObject({ path: z.string() }),
  'model.delete': byId,
};

/** A question that nothing answered. It is kept until a window takes it back, even one that was closed at the time. */
export interface ReturnedQuestion {
  /** Absent when it was the chat's first question: the chat went with it. */
  chatId?: string;
  text: string;
  because: string;
}

interface CommandResults {
  'state.get': AppState;
  'chat.open': { turns: Turn[]; seq: number };
  'chat.send': { chatId: string };
  'chat.takeReturned': ReturnedQuestion[];
  'audit.list': AuditEntry[];
  'provider.list': ProviderStatus[];
  'provider.save': ProviderStatus;
  'provider.models': string[];
  'model.check': ModelCheck;
  'model.import': ModelRef;
}

export type CommandName = keyof typeof commandInputs;
export type CommandInput<Name extends CommandName> = z.output<(typeof commandInputs)[Name]>;
export type CommandResult<Name extends CommandName> = Name extends keyof CommandResults
  ? CommandResults[Name]
  : unknown;

/** Errors cross the process boundary as values, which keeps their messages as they were written. */
export type Reply<Value> = { ok: true; value: Value } | { ok: false; error: string };

/** All that the sandboxed window can reach. */
export interface Bridge {
  send<Name extends CommandName>(name: Name, input: CommandInput<Name>): Promise<Reply<CommandResult<Name>>>;
  listen(listener: (event: NumberedEvent) => void): void;
  pathOf(file: File): string;
}
