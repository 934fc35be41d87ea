import { isDeepStrictEqual } from 'node:util';
import type { Recall } from '../recall.ts';
import { calling, type Understanding, type Wish } from '../wish.ts';
import { type Clause, clausesOf } from './clauses.ts';
import { detailsIn } from './details.ts';
import { goingAhead } from './go-ahead.ts';
import { callFor, type IntentIndex, type Option } from './intent-index.ts';
import { type Context, interpret } from './interpret.ts';
import {
  ASKS_FOR_FIX,
  CONTINUES,
  HOW_TO,
  INQUIRES,
  ONLY_LOOKING,
  OWNERSHIP,
  SMALL_TALK,
  TAKES_IT_BACK,
  THANKS,
  TROUBLE,
  withoutOpening,
} from './lexicon.ts';
import { type KnownApp, MentionFinder, namesIn } from './mentions.ts';
import { withoutProhibition } from './prohibition.ts';
import { oneOf, resolveReference } from './references.ts';
import { Targets } from './targets.ts';
import { wordsOf } from './words.ts';

const LEAVING_IT: Wish = { type: 'say', text: 'All right, I will leave it as it is.' };

/** Reads one message, clause by clause, into what it asks for. No model takes part. */
export function understand(message: string, index: IntentIndex, apps: KnownApp[], earlier: Recall): Understanding {
  const text = wordsOf(message).join(' ');
  const clauses = clausesOf(message, new MentionFinder(apps, (word) => index.knows(word)), index);
  const resumed = goingAhead(text, clauses, index, earlier);
  if (resumed) return resumed;

  const targets = new Targets(index, apps, earlier.subjects);
  let read: Wish[] = [];
  const prohibitions: Clause[] = [];
  let asksForFix = false;
  for (const clause of clauses) {
    const isAboutChanging = prohibitions.length > 0 || read.some((wish) => changes(wish, index));
    const takesItBack = isAboutChanging && TAKES_IT_BACK.test(clause.words.join(' '));
    if (takesItBack) read = read.filter((wish) => !changes(wish, index));
    const { allowed, forbids } = takesItBack ? { forbids: true } : withoutProhibition(clause, index);
    if (forbids) prohibitions.push(clause);
    const inherited = read.some(isAboutAnApp) ? undefined : sameAgain(text, index, earlier);
    const context = { index, inherited, subject: targets.subjects[0]?.[0], followsTalk: read.at(-1)?.type === 'talk' };
    if (allowed) read.push(...wishesIn(allowed, targets, context));
    else targets.mentionInPassing(clause.mentions);
    asksForFix ||= !forbids && !clause.isMusing && ASKS_FOR_FIX.test(withoutOpening(clause.words));
  }

  const definite = withoutPreamble(read.filter(isDefinite), index);
  const wishes = definite.length ? definite : [prohibitions.length ? LEAVING_IT : lastResort(read, text, index)];
  // "don't touch plex, fix jellyfin"
  if (asksForFix && prohibitions.every(({ mentions }) => mentions.length))
    return { wishes, fixes: 'always', spared: prohibitions.flatMap(({ mentions }) => namesIn(mentions)) };
  const wantsAdvice = HOW_TO.test(text) && !TROUBLE.test(text) && !/\bfix\b/.test(text);
  const onlyLooks = prohibitions.length > 0 || ONLY_LOOKING.test(text) || wantsAdvice;
  return { wishes, fixes: onlyLooks ? 'never' : 'unless declined' };
}

function wishesIn(clause: Clause, targets: Targets, context: Context): Wish[] {
  const reference = clause.mentions.length ? undefined : resolveReference(clause.words, targets.subjects, targets.apps);
  const words = reference?.words ?? clause.words;
  const text = clause.words.join(' ');
  const mayBeTalk = THANKS.test(text) ? !context.index.command(words) : namesIn(clause.mentions).length === 0;
  if (mayBeTalk && SMALL_TALK.test(text)) return [{ type: 'talk' }];

  const reading = interpret({ ...clause, words }, context);
  if (reading.type === 'wishes') {
    targets.mentionInPassing(clause.mentions);
    return reading.wishes;
  }
  if (reading.type === 'unknown app') return [targets.unknown(reading)];
  const ask = { ...reading, details: detailsIn(words) };
  const mentions = clause.mentions.filter(({ place }) => place < (reading.reach ?? Infinity));
  return mentions.length
    ? mentions.flatMap((mention) => targets.mentioned(ask, mention))
    : targets.referredTo(ask, reference?.referents ?? oneOf(targets.subjects[0] ?? []));
}

/** What a bare name asks: the same as the turn before. A change carries over only with "and" or "too", and into no question. */
function sameAgain(text: string, index: IntentIndex, { lastRequest }: Recall): Option | undefined {
  const last = lastRequest && index.optionOf(lastRequest);
  const carriesOver = last?.isChange ? CONTINUES.test(text) && !INQUIRES.test(text) : text.includes(' ');
  return carriesOver ? last : undefined;
}

/** Trouble that names nothing that Steward knows is still worth a look at everything. */
function lastResort(read: Wish[], text: string, index: IntentIndex): Wish {
  const isTalk = read.some(({ type }) => type === 'talk');
  const menu = read.find(({ type }) => type === 'menu');
  if (!isTalk && TROUBLE.test(text) && OWNERSHIP.test(text)) return calling(callFor(index.survey));
  return (!isTalk && menu) || { type: 'talk' };
}

const changes = (wish: Wish, index: IntentIndex): boolean => wish.type === 'call' && index.isChange(wish.call);

const isAboutAnApp = (wish: Wish): boolean => wish.type === 'call' && wish.call.args.name !== undefined;

const isDefinite = (wish: Wish, at: number, all: Wish[]): boolean =>
  wish.type !== 'talk' &&
  !(wish.type === 'menu' && wish.mayBeTalk) &&
  all.findIndex((other) => isDeepStrictEqual(other, wish)) === at;

/** In "something is wrong, jellyfin is down", the first half only leads up to the second. */
function withoutPreamble(wishes: Wish[], index: IntentIndex): Wish[] {
  const isVague = (wish: Wish): boolean =>
    wish.type === 'call' && wish.isGuess === true && isDeepStrictEqual(wish.call, callFor(index.survey));
  return wishes.some(isAboutAnApp) ? wishes.filter((wish) => !isVague(wish)) : wishes;
}
