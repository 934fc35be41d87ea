import { stripVTControlCharacters } from 'node:util';

export interface LogLine {
  at: number;
  text: string;
}

const FRAME_HEADER_BYTES = 8;
const STAMP = /^(\d{4}-\d\d-\d\dT[\d:.]+Z) /;

/** Without a terminal, Docker frames each entry, and splits a long line into several entries. */
function entriesOf(body: Buffer, hasTerminal: boolean): string[] {
  if (hasTerminal) return body.toString().split(/(?<=\n)/);
  const entries: string[] = [];
  for (let start = FRAME_HEADER_BYTES; start <= body.length; ) {
    const end = start + body.readUInt32BE(start - 4);
    entries.push(body.toString('utf8', start, end));
    start = end + FRAME_HEADER_BYTES;
  }
  return entries;
}

/** `redact` sees the log whole, because a private key spans many lines. */
export function parseLog(body: Buffer, hasTerminal: boolean, redact: (log: string) => string): LogLine[] {
  let log = '';
  for (const entry of entriesOf(body, hasTerminal))
    log += log === '' || log.endsWith('\n') ? entry : entry.replace(STAMP, '');
  return redact(stripVTControlCharacters(log))
    .split('\n')
    .map((line) => ({ at: Date.parse(STAMP.exec(line)?.[1] ?? ''), text: line.replace(STAMP, '').trimEnd() }))
    .filter(({ text }) => text !== '');
}
