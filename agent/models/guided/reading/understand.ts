import { isDeepStrictEqual } from 'node:util';
import type { Recall } from '../recall.ts';
import { calling, type Understanding, type Wish } from '../wish.ts';
import { type Clause, clausesOf } from './clauses.ts';
import { callFor, type IntentIndex, type Option } from './intent-index.ts';
import { type Context, interpret } from './interpret.ts';
import { ASKS_FOR_FIX, CONTINUES, GO_AHEAD, ONLY_LOOKING, OWNERSHIP, SMALL_TALK, TROUBLE } from './lexicon.ts';
import { type KnownApp, MentionFinder } from './mentions.ts';
import { withoutProhibition } from './prohibition.ts';
import { oneOf, resolveReference } from './references.ts';
import { Targets } from './targets.ts';
import { wordsOf } from './words.ts';

const MAX_WISHES = 8;
const NOTHING_WAITS: Wish = {
  type: 'say',
  text: 'Nothing is waiting to be done. Tell me what to look at, or what to change.',
};
const LEAVING_IT: Wish = { type: 'say', text: 'All right, I will leave it as it is.' };

/** Reads one message, clause by clause, into what it asks for. No model takes part. */
export function understand(message: string, index: IntentIndex, apps: KnownApp[], earlier: Recall): Understanding {
  const text = wordsOf(message).join(' ');
  if (GO_AHEAD.test(text)) {
    const { leftUndone } = earlier;
    return { wishes: leftUndone.length ? leftUndone.map(calling) : [NOTHING_WAITS], fixes: 'always' };
  }

  const targets = new Targets(index, apps, earlier.subjects);
  const read: Wish[] = [];
  let forbidsChanges = false;
  for (const clause of clausesOf(message, new MentionFinder(apps, (word) => index.knows(word)), index)) {
    const { allowed, forbids } = withoutProhibition(clause, index);
    forbidsChanges ||= forbids;
    const inherited = read.some(isAboutAnApp) ? undefined : sameAgain(text, index, earlier);
    const context = { index, inherited, subject: targets.subjects[0]?.[0], followsTalk: read.at(-1)?.type === 'talk' };
    if (allowed) read.push(...wishesIn(allowed, targets, context));
    else targets.mentionInPassing(clause.mentions);
  }

  const definite = withoutPreamble(read.filter(isDefinite), index);
  const otherwise = forbidsChanges ? LEAVING_IT : lastResort(read, text, index);
  const onlyLooks = forbidsChanges || ONLY_LOOKING.test(text);
  return {
    wishes: definite.length ? definite.slice(0, MAX_WISHES) : [otherwise],
    fixes: onlyLooks ? 'never' : ASKS_FOR_FIX.test(text) ? 'always' : 'unless declined',
  };
}

function wishesIn(clause: Clause, targets: Targets, context: Context): Wish[] {
  const { mentions } = clause;
  if (SMALL_TALK.test(clause.words.join(' '))) return [{ type: 'talk' }];
  const reference = mentions.length ? undefined : resolveReference(clause.words, targets.subjects, targets.apps);
  const words = reference?.words ?? clause.words;
  const reading = interpret({ ...clause, words }, context);
  if (reading.type === 'wishes') {
    targets.mentionInPassing(mentions);
    return reading.wishes;
  }
  if (reading.type === 'unknown app') return [targets.unknown(reading)];
  const ask = { ...reading, number: Number(words.find((word) => /^[1-9]\d{0,3}$/.test(word))) || undefined };
  return mentions.length
    ? mentions.flatMap((mention) => targets.mentioned(ask, mention))
    : targets.referredTo(ask, reference?.referents ?? oneOf(targets.subjects[0] ?? []));
}

/** What a bare name asks: the same as the turn before. A change carries over only with "and" or "too". */
function sameAgain(text: string, index: IntentIndex, { lastRequest }: Recall): Option | undefined {
  const last = lastRequest && index.optionOf(lastRequest);
  const continues = CONTINUES.test(text) && !/\babout\b/.test(text);
  return continues || (!last?.isChange && text.includes(' ')) ? last : undefined;
}

/** Trouble that names nothing that Steward knows is still worth a look at everything. */
function lastResort(read: Wish[], text: string, index: IntentIndex): Wish {
  const isTalk = read.some(({ type }) => type === 'talk');
  const menu = read.find(({ type }) => type === 'menu');
  if (!isTalk && TROUBLE.test(text) && OWNERSHIP.test(text)) return calling(callFor(index.survey));
  return (!isTalk && menu) || { type: 'talk' };
}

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
