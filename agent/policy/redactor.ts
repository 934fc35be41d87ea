import { isPlainWord, isSecretVariable, type Span, secretsByShape } from '../contract/secret-shapes.ts';

import { asPattern } from '../support/text.ts';

export const REDACTED = '[redacted]';

/** Shorter values would match ordinary words and numbers wherever they stand. */
const MIN_KNOWN_LENGTH = 5;
const PLACEHOLDER = /^(password|admin|secret|changeme|default|example|guest|\$\{?\w+(:?\?[^}]*)?\}?|\[redacted\])$/i;
const NAMES_SOMETHING = /(USER|USERNAME|HOST|HOSTNAME|_DB|DATABASE)$/;
/** Under these keys a bare word is Steward's own vocabulary, on which code depends. */
const VOCABULARY = new Set([
  'tool',
  'type',
  'kind',
  'tier',
  'status',
  'severity',
  'cause',
  'outcome',
  'action',
  'decision',
]);

function occurrences(secret: string, text: string): Span[] {
  if (!text.includes(secret)) return [];
  const literal = asPattern(secret);
  const pattern = new RegExp(isPlainWord(secret) ? `(?<!\\p{L})${literal}(?!\\p{L})` : literal, 'gu');
  return [...text.matchAll(pattern)].map(({ index }) => [index, index + secret.length]);
}

const shapedSecretsIn = (text: string): string[] =>
  secretsByShape(text).map((span) => text.slice(...span).replace(/^["']|["']$/g, ''));

/** Hides secrets by their shape, and by their value once it has seen them. */
export class Redactor {
  readonly #known = new Set<string>();
  readonly #publicNames = new Set<string>();

  learn(secret: string): void {
    if (secret.length < MIN_KNOWN_LENGTH || PLACEHOLDER.test(secret) || this.#isPublic(secret)) return;
    // Logs arrive line by line, and often hold a secret as part of a URL or of JSON.
    const lines = secret.split(/\r?\n/).filter((line) => line.length >= MIN_KNOWN_LENGTH);
    for (const spelling of [...lines, encodeURIComponent(secret.toWellFormed()), JSON.stringify(secret).slice(1, -1)])
      this.#known.add(spelling);
  }

  /**
   * A password that is part of a public name ("postgres") is hidden only where it is given as one.
   * Hiding it everywhere would garble the name, and give the password away by doing so.
   */
  spare(names: string[]): void {
    const before = this.#publicNames.size;
    for (const name of names) this.#publicNames.add(name);
    if (this.#publicNames.size === before) return;
    for (const secret of this.#known) if (this.#isPublic(secret)) this.#known.delete(secret);
  }

  /** Learns the secrets among environment variables, and returns the variables without them. */
  environment(variables: Record<string, string>): Record<string, string> {
    const entries = Object.entries(variables);
    this.spare(
      entries.flatMap(([name, value]) => (NAMES_SOMETHING.test(name) && /^[\w.-]+$/.test(value) ? [value] : [])),
    );
    for (const [name, value] of entries) {
      if (isSecretVariable(name, value)) this.learn(value);
      for (const secret of shapedSecretsIn(value)) this.learn(secret);
    }
    return Object.fromEntries(
      entries.map(([name, value]) => [name, isSecretVariable(name, value) ? REDACTED : this.text(value)]),
    );
  }

  /** A plain word is passed over, since a script may well say "password: required". */
  learnFromCommand(command: string): void {
    for (const secret of shapedSecretsIn(command)) if (!isPlainWord(secret)) this.learn(secret);
  }

  /** Everything is looked for in the text as it came, so that hiding one secret cannot disguise the next. */
  text(text: string): string {
    const spans = [...secretsByShape(text), ...[...this.#known].flatMap((secret) => occurrences(secret, text))];
    let shown = '';
    let upTo = 0;
    for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
      if (start >= upTo) shown += text.slice(upTo, start) + REDACTED;
      upTo = Math.max(upTo, end);
    }
    return shown + text.slice(upTo);
  }

  /** Redacts every string within a JSON value. */
  deep<Value>(value: Value): Value {
    const redact = (key: string, part: unknown): unknown =>
      typeof part !== 'string' || (VOCABULARY.has(key) && /^[a-z_]+$/.test(part)) ? part : this.text(part);
    return JSON.parse(JSON.stringify(value, redact));
  }

  #isPublic(secret: string): boolean {
    return this.#publicNames.values().some((name) => name.includes(secret));
  }
}
