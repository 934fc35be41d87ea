/** A major number this high is a year, and a new year breaks no more than a new month. */
const FIRST_YEAR = 2000;

const shapeOf = (tag: string): string => tag.replace(/\d+/g, '0');

const numbersIn = (tag: string): number[] => tag.match(/\d+/g)?.map(Number) ?? [];

const holdsCommit = (tag: string): boolean =>
  tag.split(/[._-]/).some((part) => /^g?(?=.*\d)(?=.*[a-f])[\da-f]{7,}$/.test(part));

export const byVersion = new Intl.Collator('en', { numeric: true }).compare;

export function isMajorStep(from: string, to: string): boolean {
  const [[before], [after]] = [numbersIn(from), numbersIn(to)];
  return before !== undefined && after !== undefined && before !== after && Math.min(before, after) < FIRST_YEAR;
}

/** The best later tags of the same shape, so that 1.2-alpine leads to 1.3-alpine, and never to 1.3, 1.3.1 or 1.4-rc1. */
export function newerTags(present: string, tags: string[]): { minor?: string; major?: string } {
  const [first] = numbersIn(present);
  if (first === undefined || holdsCommit(present)) return {};
  // A date or a build number can share the shape of a version, and would outrank them all.
  const isOfTheSeries = (tag: string): boolean => String(numbersIn(tag)[0]).length <= String(first).length + 1;
  const later = tags
    .filter((tag) => shapeOf(tag) === shapeOf(present) && isOfTheSeries(tag) && byVersion(tag, present) > 0)
    .sort(byVersion);
  return {
    minor: later.findLast((tag) => !isMajorStep(present, tag)),
    major: later.findLast((tag) => isMajorStep(present, tag)),
  };
}

export const newestFirst = (tags: string[]): string[] =>
  tags
    .filter((tag) => /^v?\d/.test(tag) && !holdsCommit(tag))
    .sort((a, b) => byVersion(b.replace(/^v/, ''), a.replace(/^v/, '')));
