import { randomBytes } from 'node:crypto';

/** Short enough to type after `--chat` or `approve`. */
export const newId = (): string => randomBytes(5).toString('hex');

export const typedId = (id: string): string => id.trim().toLowerCase();
