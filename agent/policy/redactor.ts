export const REDACTED = '[redacted]';

const SECRET_WORD =
  'pass(?:word|wd|phrase)|secret|token|credentials?|(?:api|access|private|secret|auth|app|master|license|encryption|signing|preshared)[_.-]?key';
const SHORT_SECRET_WORD = 'pass|pwd|pw|key|salt|auth|psk|claim|cookie|pin|dsn|webhook';
const SECRET_NAME = new RegExp(`${SECRET_WORD}|(?:^|[_.-])(?:${SHORT_SECRET_WORD})(?:$|[_.-])`, 'i');
/** `DB_PASSWORD_FILE` says where a secret is, which is not itself secret. */
const POINTS_ELSEWHERE = /[_.-](file|path|dir|enabled|required|length|ttl|expiry|method|type|mode)$/i;
const HARMLESS_VALUE = /^(true|false|yes|no|on|off|none|null|0|1)?$/i;
/** Shorter values would match ordinary words and numbers wherever they stand. */
const MIN_KNOWN_LENGTH = 5;

const VALUE = String.raw`(?:\\?"[^"\n]*"|'[^'\n]*'|[^\s"'&,;}]+)`;
const ASSIGNED_NAME = `(?:(?:${SECRET_WORD})|(?<![a-z])(?:pass|pwd|psk|salt)|[_-](?:key|pw|claim))`;

/** Each pattern's first group is kept; the rest of its match is the secret. */
const PATTERNS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,500}(?=@)/g,
  /(:\/\/)[\w-]{20,500}(?=@)/g,
  /(\b(?:authorization|cookie)\\?["']?\s?[:=]\s?\\?["']?)[^\n"']+/gi,
  /(\bbearer )[\w.~+/=-]{8,}/gi,
  new RegExp(String.raw`(${ASSIGNED_NAME}\\?["']? ?(?:=>?|:) ?)(?!\[redacted\]|(?:parameter|unbound) )${VALUE}`, 'gi'),
  new RegExp(String.raw`((?<!\S)--[\w-]{0,40}(?:${SECRET_WORD}|pass) )(?!-)${VALUE}`, 'gi'),
  /([?&](?:key|sig|signature|auth|code)=)[^\s&"']+/gi,
  /(\/api\/webhooks\/\d+\/|hooks\.slack\.com\/services\/|\/bot(?=\d+:))[\w/:-]+/g,
  /()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+/g,
  /()\b(?:sk-[\w-]{20,}|[sr]k_live_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|hf_\w{20,}|xox[abprs]-[\w-]{10,}|tskey-[\w-]{16,}|AKIA[A-Z0-9]{16}|AIza[\w-]{30,})/g,
];

const isSecretVariable = (name: string, value: string): boolean =>
  SECRET_NAME.test(name) && !POINTS_ELSEWHERE.test(name) && !HARMLESS_VALUE.test(value);

/** Hides secrets by their shape, and by their value once it has seen them. */
export class Redactor {
  /** Longest first, so that a secret which contains another goes whole. */
  #known: string[] = [];

  learn(secret: string): void {
    if (secret.length < MIN_KNOWN_LENGTH) return;
    // Logs arrive line by line, and often hold a secret as part of a URL or of JSON.
    const lines = secret.split(/\r?\n/).filter((line) => line.length >= MIN_KNOWN_LENGTH);
    const spellings = [...lines, encodeURIComponent(secret.toWellFormed()), JSON.stringify(secret).slice(1, -1)];
    this.#known = [...new Set([...this.#known, ...spellings])].sort((a, b) => b.length - a.length);
  }

  /**
   * Learns the secrets among environment variables, and returns the variables without them.
   * A password that is part of `publicNames` ("postgres") is hidden here but not learned: hiding it
   * everywhere would garble the app's name, and give the password away by doing so.
   */
  environment(variables: Record<string, string>, publicNames: string[]): Record<string, string> {
    const learnUnlessPublic = (secret: string): void => {
      if (!publicNames.some((name) => name.includes(secret))) this.learn(secret);
    };
    for (const [name, value] of Object.entries(variables)) {
      if (isSecretVariable(name, value)) learnUnlessPublic(value);
      learnUnlessPublic(/:\/\/[^\s:/@]*:([^\s/]+)@/.exec(value)?.[1] ?? '');
    }
    return Object.fromEntries(
      Object.entries(variables).map(([name, value]) => [
        name,
        isSecretVariable(name, value) ? REDACTED : this.text(value),
      ]),
    );
  }

  text(text: string): string {
    const withoutKnown = this.#known.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
    return PATTERNS.reduce((rest, pattern) => rest.replace(pattern, `$1${REDACTED}`), withoutKnown);
  }

  /** Redacts every string within a JSON value. */
  deep<Value>(value: Value): Value {
    return JSON.parse(JSON.stringify(value, (_, part) => (typeof part === 'string' ? this.text(part) : part)));
  }
}
