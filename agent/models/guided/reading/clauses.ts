import type { IntentIndex } from './intent-index.ts';
import { CORRECTS, DEFINITE, JOINERS, MUSING, NEGATES_WHAT_FOLLOWS } from './lexicon.ts';
import type { Mention, MentionFinder } from './mentions.ts';
import { APP, wordsOf } from './words.ts';

/** A part of a message that may hold one request. */
export interface Clause {
  /** With `{app}` in place of each mention. */
  words: string[];
  /** `place` says which `{app}` it is. The apps of a list share one. */
  mentions: (Mention & { place: number })[];
  /** It is, or goes on from, a thought about doing something: "should I stop sonarr and restart plex?" */
  isMusing?: boolean;
  /** An earlier "don't" reaches this far: "don't, whatever happens, stop plex". */
  isNegated?: boolean;
}

/** No request is longer, and the rest is usually a pasted log. */
const MAX_WORDS = 150;
const BREAK = '|';
const FULL_STOP = '.';

export function clausesOf(message: string, finder: MentionFinder, index: IntentIndex): Clause[] {
  const words = message
    .split(/[;.!?]+(?=\s|$)|[\n¿¡。？！]/)
    .flatMap((sentence) => [
      ...sentence.split(/[,:]+(?=\s|$)|[()，]|\s[-–—&+]+\s/).flatMap((piece) => [...wordsOf(piece), BREAK]),
      FULL_STOP,
    ])
    .slice(0, MAX_WORDS);
  const mentions = finder.find(words);

  let open: Clause = { words: [], mentions: [] };
  let sentence = [open];
  const sentences = [sentence];
  for (let at = 0; at < words.length; at++) {
    const mention = mentions.find(({ start }) => start === at);
    const word = mention ? APP : (words[at] ?? BREAK);
    // "restart sonarr not radarr"
    const rulesOut = word === 'not' && open.words.at(-1) === APP && mentions.some(({ start }) => start === at + 1);
    const isMark = word === BREAK || word === FULL_STOP;
    if (word === FULL_STOP) {
      sentence = [];
      sentences.push(sentence);
    }
    if (isMark || JOINERS.has(word) || rulesOut) {
      open = { words: [], mentions: [] };
      sentence.push(open);
    }
    if (!isMark) open.words.push(word);
    if (!mention) continue;
    open.mentions.push({ ...mention, place: open.mentions.length });
    at = mention.end - 1;
  }
  const rejoined = sentences.map((clauses) =>
    rejoinLists(
      rejoinCommands(
        clauses.filter((clause) => clause.words.length),
        index,
      ),
    ),
  );
  return withCorrections(rejoined.flatMap(withMood));
}

/** A question or a "don't" holds to the end of its sentence, wherever the clauses part. */
const withMood = (sentence: Clause[]): Clause[] =>
  sentence.map((clause, at) => ({
    ...clause,
    isMusing: sentence.slice(0, at + 1).some(({ words }) => MUSING.test(words.join(' '))),
    isNegated: sentence.slice(0, at).some(({ words }) => NEGATES_WHAT_FOLLOWS.test(words.join(' '))),
  }));

/** "restart plex, I mean sonarr" */
function withCorrections(clauses: Clause[]): Clause[] {
  const corrected: Clause[] = [];
  for (const clause of clauses) {
    const at = corrected.findLastIndex(({ mentions }) => mentions.length);
    const slip = corrected[at];
    if (slip && CORRECTS.test(clause.words.join(' ')))
      corrected.splice(at, Infinity, { ...slip, mentions: clause.mentions });
    else corrected.push(clause);
  }
  return corrected;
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
        mentions: [
          ...last.mentions,
          ...clause.mentions.map((mention) => ({
            ...mention,
            place: mention.place + (last.mentions.at(-1)?.place ?? 0),
          })),
        ],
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
