import type { Readable } from 'node:stream';

/** Far more than a result shows, so that a secret which the cut has split never comes into view. */
const KEPT_AT_EACH_END = 2 * 1024 ** 2;

/** The start and the end of what a program prints, however much that is. */
export class BoundedOutput {
  #head = '';
  #tail = '';
  #isCut = false;

  /** `onLine` gets the latest whole line of each piece that arrives. */
  constructor(stream: Readable, onLine?: (line: string) => unknown) {
    stream.setEncoding('utf8').on('data', (piece: string) => {
      if (this.#head.length < KEPT_AT_EACH_END) this.#head += piece;
      else this.#tail += piece;
      if (this.#tail.length > 2 * KEPT_AT_EACH_END) {
        this.#tail = this.#tail.slice(-KEPT_AT_EACH_END);
        this.#isCut = true;
      }
      const line = onLine && piece.split('\n').at(-2)?.trim();
      if (line) onLine(line);
    });
  }

  get text(): string {
    return this.#head + (this.#isCut ? '\n[…]\n' : '') + this.#tail;
  }
}
