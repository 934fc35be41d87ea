// What has to reach a tool letter for letter is lifted out of a message before that is cut into words.
import type { Json } from '../../../contract/result.ts';
import { END, LITERALS, type Literal, type LiteralPattern, type Names, placeholderOf } from './literal-kinds.ts';
import { GLUE, nasPatterns, withNamesGlued } from './nas-literals.ts';

export interface Lifted {
  /** With `{url}` and the like in place of each. */
  text: string;
  /** In the order in which they stand. */
  values: [Literal, string][];
}

const NAME = String.raw`(?:[a-z\d](?:[a-z\d-]{0,62})\.){1,10}(?!(?:ya?ml|json|log|conf|env|txt|sh|db|js|py|mkv|mp[34]|avi|mov|flac|jpe?g|png|heic|pdf|docx?|xlsx?|csv|iso|zip|tar|gz|rar|bak|srt)\b)[a-z]{2,24}`;
const RUN = String.raw`(?<=\b(?:run|execute|exec))`;

const COMMANDS: LiteralPattern[] = [
  ['command', new RegExp(String.raw`(?:${RUN}(?: (?:the |this )?command)?:?\s*)?\x60+([^\x60]+)\x60+`, 'gi')],
  ['command', new RegExp(`${RUN}(?: (?:the |this )?command)?:? ["“](.+)["”]`, 'gi')],
  [
    'command',
    new RegExp(String.raw`${RUN}(?: (?:the |this )?command:?|:) (?!\{command\})(.+?)(?= on [\w.-]+$|$)`, 'gim'),
  ],
  [
    'command',
    /(?<=^(?:please )?run) (?!the |my |an? |apt update\b|\0)(\S+ .*?[-/|].*?|uptime|whoami|dmesg)(?= on [\w.-]+$)/gi,
  ],
];

const ADDRESSES: LiteralPattern[] = [
  ['host', new RegExp(String.raw`\bhttps?://(${NAME})/?(?= (?:still )?(?:resolv|point))`, 'gi')],
  ['url', new RegExp(String.raw`\b(https?://\S+?|${NAME}/\S*?)${END}`, 'gi')],
  ['service', /(?<![\w@.-])([\w@.-]{1,100}\.(?:service|mount|timer|socket|scope|automount))\b/gi],
  [
    'service',
    /(?<=\b(?:the|restart|start|is|did) )(?!(?:the|a|my|this|that|any|which|every|each|failed|system)\b)([\w@-]+) (?:service|daemon|unit)\b/gi,
  ],
  ['address', /\b(\d{1,3}(?:\.\d{1,3}){3})\b/g],
  ['host', new RegExp(String.raw`(?<![\w./@-])(${NAME})\b`, 'gi')],
  ['path', /["“](~?\/[^"”]*)["”]/g],
  ['path', new RegExp(String.raw`(?<=^|\s)(~?/\S*?)${END}`, 'g')],
  [
    'tag',
    new RegExp(
      String.raw`(?<=\b(?:update|upgrade|downgrade|bump)\b.{1,60} to (?:version )?)(?!(?:the|latest|newest|version|an?|my|fix|get|see|make)\b|[\d.]+ ?(?:[gm]i?b?|bit)\b)(\w[\w.-]*?)${END}`,
      'gi',
    ),
  ],
];

const ABOUT = 'about|on|for|regarding|related to|mentioning|matching|(?:that )?(?:mentions?|(?:has |have )?to do with)';
const TAGS = String.raw`\b(?:tag|label) (?:everything|anything|all|every|each|my|the)\b[\w ]{0,30}?`;
const BOOKMARKS: LiteralPattern[] = [
  [
    'keyword',
    new RegExp(
      String.raw`(?<=${TAGS} .{1,100} (?:with|as) )(?<!to do with )(?:(?:the |a )?tag )?["“'#]?([\p{L}\p{N}_ -]+?)["”']?(?=[.!]*$)`,
      'giu',
    ),
  ],
  [
    'topic',
    new RegExp(
      String.raw`(?<=(?:${TAGS}|\b(?:bookmarks?|links)(?: do i have| are there)?) (?:${ABOUT}) )["“']?([^\0]+?)["”']?(?= (?:with|as) \0|,? please|[.!?]*$)`,
      'gi',
    ),
  ],
];

const LEADS_TO = /\0 (?:over )?(?:to|into|nach) (?:the |my )?$/i;

/** No request is longer, and the patterns that look behind them would crawl through a pasted log. */
const REQUEST_LENGTH = 1000;

export function liftLiterals(
  message: string,
  names: Names,
  isAName: (text: string, literal: Literal) => boolean,
): Lifted {
  const found: [Literal, string][] = [];
  const isRequest = message.length <= REQUEST_LENGTH;
  const patterns = [...COMMANDS, ...(isRequest ? [...BOOKMARKS, ...nasPatterns(names)] : []), ...ADDRESSES];
  // Numbered for now, since a later pattern may match ahead of an earlier one.
  const marked = patterns.reduce(
    (text, [literal, pattern, valueFrom = (first) => first]) =>
      text.replace(pattern, (whole, ...rest) => {
        const value = valueFrom(...rest.slice(0, -2).filter(Boolean));
        return value.includes('\0') || isAName(value, literal)
          ? whole
          : `\0${found.push([literal, value.replaceAll(GLUE, ' ').trim()]) - 1}\0`;
      }),
    (isRequest ? withNamesGlued(message, names) : message).replaceAll('\0', ''),
  );
  const values: Lifted['values'] = [];
  const text = marked.replace(/\0(\d+)\0/g, (_, at, offset) => {
    const [kind, value] = found[at] as [Literal, string];
    const isSecondPath = kind === 'path' && values.at(-1)?.[0] === 'path' && LEADS_TO.test(marked.slice(0, offset));
    const literal = isSecondPath ? 'target' : kind;
    const goesInto = isSecondPath && /into \D{0,4}$/i.test(marked.slice(0, offset));
    values.push([literal, goesInto ? value.replace(/\/?$/, '/') : value]);
    return ` ${placeholderOf(literal)} `;
  });
  return { text: text.replaceAll(GLUE, ' '), values };
}

/** Takes those that stand in a clause off the front of the list. Of two of a kind, the first counts. */
export function takeLiterals(words: string[], values: Lifted['values']): Json {
  const count = words.filter((word) => LITERALS.some((literal) => placeholderOf(literal) === word)).length;
  const taken = Object.fromEntries(values.splice(0, count).reverse());
  return { ...taken, users: taken.user?.split(/, | and /), pause: taken.pause ? true : undefined };
}
