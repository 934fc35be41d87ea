// What a secret looks like, by the name that it goes under or by its own shape.
const SECRET_WORD =
  'pass(?:word|wd|phrase)|secret|token|credentials?|(?:api|access|private|secret|auth|app|master|license|encryption|signing|preshared)[_. -]?key';
const SHORT_SECRET_WORD = 'pass|pwd|pw|key|salt|auth|psk|claim|cookie|pin|dsn|webhook|jwt|pat';
const NAMES_A_SECRET = new RegExp(`${SECRET_WORD}|(?:pass|pwd?)$|(?:^|[_.-])(?:${SHORT_SECRET_WORD})$`, 'i');
/** `KEY_BASE` is a secret, and `AUTH_PROVIDER` is none. */
const HINTS_AT_A_SECRET = new RegExp(`(?:^|[_.-])(?:${SHORT_SECRET_WORD})[_.-]`, 'i');
/** `DB_PASSWORD_FILE` says where a secret is, which is not itself secret. */
const POINTS_ELSEWHERE = /[_.-](file|path|dir|enabled|required|length|ttl|expiry|method|type|mode)$/i;
const HARMLESS_VALUE = /^(true|false|yes|no|on|off|none|null|0|1)?$/i;

export const isPlainWord = (text: string): boolean => /^\p{L}\p{Ll}*$/u.test(text);

export const isSecretVariable = (name: string, value: string): boolean =>
  (NAMES_A_SECRET.test(name) || (HINTS_AT_A_SECRET.test(name) && !isPlainWord(value))) &&
  !POINTS_ELSEWHERE.test(name) &&
  !HARMLESS_VALUE.test(value);

const VALUE = String.raw`(?:\\?"[^"\n]*"|'[^'\n]*'|[^\s"'&,;}]+)`;
const ASSIGNED_NAME = `(?:(?:${SECRET_WORD})|(?<![a-z])(?:pass|pwd|psk|salt)|[_-](?:key|pw|claim))`;
/** A Compose file's `${DB_PASSWORD}`, or the end of its `${DB_PASSWORD:?}`, only says where the secret is. */
const REFERENCE = String.raw`["']?\$\{\w+(?::?\?[\w ]*)?\}["']?(?!\S)|\?[\w ]*\}`;
const GAP = '[ \\t]{0,20}';

/** Each pattern's first group leads up to the secret, and the rest of its match is the secret. */
const PATTERNS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /(:\/\/[^\s:/@]{0,200}:)(?!\$\{\w+\}@)[^\s/]{1,500}(?=@)/g,
  // With an @ in the user or a / in the password, only a port or a quote tells it from a path that holds an @.
  /(:\/\/[^\s:/"]{0,200}:)(?!\d+[/?"]|\$\{\w+\}@)(?:(?!:\/\/)[^\s"]){1,500}(?=@)/g,
  /(:\/\/)[\w-]{20,500}(?=@)/g,
  /(\b\w{1,64}:)\S{1,200}(?=@(?:tcp|unix)\()/g,
  /(\b(?:tgram|telegram|gotifys?|discord|slack|pover|pushover|pbul|ntfys?|matrixs?):\/\/)[^\s"']+/g,
  /()\${1,2}(?:apr1|2[aby]|argon2id?|[156y])\$[^\s"']{8,}/g,
  /(\b(?:authorization|cookie)\\?["']?\s?[:=]\s?\\?["']?)[^\n"']+/gi,
  /(\bbearer )[\w.~+/=-]{8,}/gi,
  new RegExp(
    String.raw`(${ASSIGNED_NAME}\\?["']?${GAP}(?:=>?|:)${GAP})(?!(?:parameter|unbound) |${REFERENCE})${VALUE}`,
    'gi',
  ),
  new RegExp(String.raw`(\b(?:${SECRET_WORD}) (?:is|was)\b[\w ]{0,40}: )${VALUE}`, 'gi'),
  new RegExp(String.raw`(<\w{0,40}(?:${SECRET_WORD})>)[^<\n]+`, 'gi'),
  new RegExp(String.raw`((?<!\S)--[\w-]{0,40}(?:${SECRET_WORD}|pass) )(?!-)${VALUE}`, 'gi'),
  new RegExp(
    String.raw`(\b(?:curl\b.{0,200}? (?:-u|--user) ?["']?[^\s:]{1,64}:|(?:mysql|mariadb)[\w-]*\b.{0,200}? -p|(?:redis|valkey)-cli\b.{0,200}? -a ))${VALUE}`,
    'g',
  ),
  /([?&](?:key|sig|signature|auth|code)=)[^\s&"']+/gi,
  /(\/api\/webhooks\/\d+\/|hooks\.slack\.com\/services\/|\/bot(?=\d+:))[\w/:-]+/g,
  /()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+/g,
  /()\b(?:sk-[\w-]{20,}|[sr]k_live_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|hf_\w{20,}|xox[abprs]-[\w-]{10,}|tskey-[\w-]{16,}|AKIA[A-Z0-9]{16}|AIza[\w-]{30,})/g,
];

export type Span = [start: number, end: number];

/** A long run that mixes both cases with digits. Ids and digests are in one case, and paths have slashes. */
const RANDOM_RUN =
  /(?<![\w/+.-])(?=[\w+-]*\d[\w+-]*\d)(?=[\w+-]*[a-z][A-Z])(?=[\w+-]*[A-Z][a-z])[\w+-]{28,200}={0,2}(?![\w/.-])/g;

/** "my password is Hunter2!x", "sonarr key: 3f2a9c…" */
const INTRODUCED =
  /(?<=\b(?:key|token|password|passphrase|secret)(?: for \w{1,30})?(?: is|:|=)? {1,3})(?=\S{0,200}\d)(?=\S{0,200}[a-z])[^\s/]{8,200}(?!\S)/gi;

export const KEY_WARNING =
  'This looks like a password or a key. What you send is stored, and the model reads it. An app that needs one asks on its card.';

/** What looks like a key in a message that someone is about to send. "password: wrong" does not. */
export const keysIn = (message: string): string[] => [
  ...secretsByShape(message)
    .map((span) => message.slice(...span))
    .filter((found) => !isPlainWord(found) && found !== '[redacted]'),
  ...(message.match(RANDOM_RUN) ?? []),
  ...(message.match(INTRODUCED) ?? []),
];

export const secretsByShape = (text: string): Span[] =>
  PATTERNS.flatMap((pattern) =>
    [...text.matchAll(pattern)].map(
      ({ 0: whole, 1: lead = '', index }): Span => [index + lead.length, index + whole.length],
    ),
  );
