import type { IntentIndex } from './intent-index.ts';
import { DEFINITE, JOINERS } from './lexicon.ts';
import type { Mention, MentionFinder } from './mentions.ts';
import { APP, wordsOf } from './words.ts';

/** A part of a message that may hold one request. */
export interface Clause {
  /** With `{app}` in place of each mention. */
  words: string[];
  mentions: Mention[];
}

/** No request is longer, and the rest is usually a pasted log. */
const MAX_WORDS = 150;
const BREAK = '|';

export function clausesOf(message: string, finder: MentionFinder, index: IntentIndex): Clause[] {
  const pieces = message.split(/[,;:.!?]+(?=\s|$)|[\n()¿¡，。？！]|\s[-–—&+]+\s/);
  const words = pieces.flatMap((piece) => [...wordsOf(piece), BREAK]).slice(0, MAX_WORDS);
  const mentions = finder.find(words);

  let open: Clause = { words: [], mentions: [] };
  const clauses = [open];
  for (let at = 0; at < words.length; at++) {
    const mention = mentions.find(({ start }) => start === at);
    const word = mention ? APP : (words[at] ?? BREAK);
    // "restart sonarr not radarr"
    const rulesOut = word === 'not' && open.words.at(-1) === APP && mentions.some(({ start }) => start === at + 1);
    if (word === BREAK || JOINERS.has(word) || rulesOut) {
      open = { words: [], mentions: [] };
      clauses.push(open);
    }
    if (word !== BREAK) open.words.push(word);
    if (!mention) continue;
    open.mentions.push(mention);
    at = mention.end - 1;
  }
  return rejoinLists(
    rejoinCommands(
      clauses.filter((clause) => clause.words.length),
      index,
    ),
  );
}

const isOnlyNames = ({ words, mentions }: Clause): boolean =>
  mentions.length > 0 &&
  words.every(
    (word) => word === APP || DEFINITE.has(word) || JOINERS.has(word) || /^(too|as|well|please|both)$/.test(word),
  );

/** "restart sonarr and radarr" and "sonarr and radarr logs" each ask one thing of two apps. */
function rejoinLists(clauses: Clause[]): Clause[] {
  const rejoined: Clause[] = [];
  for (const clause of clauses) {
    const last = rejoined.at(-1);
    const opensWithName = isOnlyNames({ ...clause, words: clause.words.slice(0, clause.words.indexOf(APP) + 1) });
    const isOneList = last?.mentions.length && (isOnlyNames(clause) || (isOnlyNames(last) && opensWithName));
    if (!last || !isOneList) rejoined.push(clause);
    else
      rejoined[rejoined.length - 1] = {
        words: (isOnlyNames(clause) ? last : clause).words,
        mentions: [...last.mentions, ...clause.mentions],
      };
  }
  return rejoined;
}

/** "turn it off and on" is one command, although "and" parts two elsewhere. */
function rejoinCommands(clauses: Clause[], index: IntentIndex): Clause[] {
  const rejoined: Clause[] = [];
  for (const clause of clauses) {
    const last = rejoined.at(-1);
    const words = [...(last?.words ?? []), ...clause.words];
    const whole =
      last && clause.words[0] === 'and' ? index.command(words.map((word) => (word === 'it' ? APP : word))) : undefined;
    if (last && whole?.rest.length === 0)
      rejoined[rejoined.length - 1] = { words, mentions: [...last.mentions, ...clause.mentions] };
    else rejoined.push(clause);
  }
  return rejoined;
}
