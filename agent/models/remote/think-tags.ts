const OPEN = '<think>';
const CLOSE = '</think>';

/** Splits what has been written so far, for servers that leave a model's thinking in its text. */
export function splitThinking(written: string, isComplete: boolean): { reasoning: string; text: string } {
  const start = written.trimStart();
  if (!isComplete && OPEN.startsWith(start)) return { reasoning: '', text: '' };
  const isOpened = start.startsWith(OPEN);
  // A template may have opened the tag itself. A closing tag within a line is only being quoted.
  const end = isOpened ? start.indexOf(CLOSE) : start.search(/^<\/think>/m);
  if (end >= 0 && (isOpened || !start.slice(0, end).includes(OPEN))) {
    return {
      reasoning: start.slice(isOpened ? OPEN.length : 0, end),
      text: start.slice(end + CLOSE.length).trimStart(),
    };
  }
  if (!isOpened) return { reasoning: '', text: start };
  return { reasoning: start.slice(OPEN.length, isComplete ? undefined : -CLOSE.length), text: '' };
}
