import { z } from 'zod';

export const nameInput = z.string().trim().min(1).max(200);

export const onServer = { server: z.string().max(200).optional() };

/** Takes a name as people say it. */
export const appInput = z.strictObject({ name: nameInput, ...onServer });
