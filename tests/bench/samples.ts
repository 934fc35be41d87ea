export const PROMPT_TOKENS = 256;
export const WRITTEN_TOKENS = 64;

const SENTENCE = 'The media server scans its library every night and writes what it found to the log. ';

/** About PROMPT_TOKENS long. No two start alike, so no engine can reuse an earlier one. */
export const longPrompt = () => `${crypto.randomUUID().slice(0, 8)} ${SENTENCE.repeat(14)}`;

export const STORY = 'Write a long story about a lighthouse.';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
