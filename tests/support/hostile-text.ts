import * as fc from 'fast-check';

const PIECES = [
  "'",
  '"',
  '\\',
  '\n',
  '\r',
  '\t',
  ' ',
  '-',
  '--',
  '-rf',
  '$',
  '$(touch x)',
  '`touch x`',
  '$HOME',
  ';',
  '&',
  '|',
  '>',
  '<',
  '*',
  '?',
  '[',
  '~',
  '#',
  '!',
  '%s',
  '(',
  ')',
  '}',
  '..',
  '/',
  '=',
  'a',
  'é',
  '😀',
  'steward-begins\n',
];

/** Text made of all that a shell could take for something else. */
export const hostileText = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 8, size: 'max' })
  .map((pieces) => pieces.join(''));
