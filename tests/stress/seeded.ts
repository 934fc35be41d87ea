import { createHash } from 'node:crypto';

export const SEED = (process.env.SEED ?? '').trim() || '1';
if (!/^\d+$/.test(SEED)) throw new Error(`SEED has to be a whole number, and is "${SEED}".`);

/** The same draws for the same seed and name, whatever else is drawn meanwhile. */
export function drawsFor(name) {
  let count = 0;
  const digest = () => createHash('sha256').update(`${SEED} ${name} ${count++}`).digest();
  const below = (limit) => digest().readUInt32BE() % limit;
  return {
    below,
    oneOf: (choices) => choices[below(choices.length)],
    word: () => digest().toString('hex', 0, 8),
    shuffled: (items) =>
      items
        .map((item) => [below(2 ** 32), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
}
