import { z } from 'zod';
import { placeSchema, type Settings } from './settings.ts';

/** What an administrator has set for every account of this computer. It can only take away. */
export const adminPolicySchema = z.strictObject({
  administratorsOnly: z.boolean().default(false),
  readOnly: z.boolean().default(false),
  offline: z.boolean().default(false),
  dailyTokens: z.int().min(1).optional(),
  /** Closed on every server, since each user names their servers as they like. */
  closedPlaces: z.array(placeSchema.pick({ name: true, path: true })).default([]),
});
export type AdminPolicy = z.infer<typeof adminPolicySchema>;

export const NO_POLICY: AdminPolicy = adminPolicySchema.parse({});

const lower = (a: number | undefined, b: number | undefined): number | undefined =>
  a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);

export const stricterOf = (a: AdminPolicy, b: AdminPolicy): AdminPolicy => ({
  administratorsOnly: a.administratorsOnly || b.administratorsOnly,
  readOnly: a.readOnly || b.readOnly,
  offline: a.offline || b.offline,
  dailyTokens: lower(a.dailyTokens, b.dailyTokens),
  closedPlaces: [...a.closedPlaces, ...b.closedPlaces],
});

export const underPolicy = (settings: Settings, { readOnly, offline, dailyTokens }: AdminPolicy): Settings => ({
  ...settings,
  readOnly: settings.readOnly || readOnly,
  offline: settings.offline || offline,
  limits: { ...settings.limits, ...(dailyTokens && { dailyTokens: lower(settings.limits.dailyTokens, dailyTokens) }) },
});
