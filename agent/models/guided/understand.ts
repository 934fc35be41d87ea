import { isDeepStrictEqual } from 'node:util';
import type { ToolCall } from '../../contract/result.ts';
import { type Clause, clausesOf } from './clauses.ts';
import { callFor, type IntentIndex, type Match, type Option } from './intent-index.ts';
import {
  ASKS_FOR_FIX,
  CONTINUES,
  DEFINITE,
  FILLERS,
  GENERAL_QUESTION,
  GO_AHEAD,
  MACHINES,
  MEDDLING,
  NEGATIONS,
  ONLY_LOOKING,
  STOP_WORDS,
} from './lexicon.ts';
import { type KnownApp, type Mention, MentionFinder } from './mentions.ts';
import type { Recall } from './recall.ts';
import { oneOf, type Referents, resolveReference } from './references.ts';
import type { Choice, Understanding, Wish } from './wish.ts';
import { APP, wordsOf } from './words.ts';

/** Search scores: from the first, code picks; from the second, a model or the user does. */
const SURE = 0.5;
const POSSIBLE = 0.22;
const CLEAR_LEAD = 0.1;
/** An unknown word is taken for a name only in a sentence that fits this well. */
const FITS_A_NAME = 0.85;
const MENU_LENGTH = 4;
const MAX_BUTTONS = 6;
const MAX_WISHES = 8;

const calling = (call: ToolCall): Wish => ({ type: 'call', call });
const isBare = (words: string[]): boolean =>
  words.every((word) => word === APP || STOP_WORDS.has(word) || FILLERS.has(word) || /^(what|how|same|if)$/.test(word));

/** Reads one message, clause by clause, into what it asks for. No model takes part. */
export class Reader {
  readonly #index: IntentIndex;
  readonly #apps: KnownApp[];
  readonly #earlier: Recall;
  /** Grows as the message is read, so that "it" can point into the same message. */
  #subjects: string[][];
  #previous?: Option;
  #forbidsChanges = false;

  constructor(index: IntentIndex, apps: KnownApp[], earlier: Recall) {
    this.#index = index;
    this.#apps = apps;
    this.#earlier = earlier;
    this.#subjects = earlier.subjects;
  }

  read(message: string): Understanding {
    const text = wordsOf(message).join(' ');
    if (GO_AHEAD.test(text)) return { wishes: this.#goAhead(), fixes: 'always' };

    const finder = new MentionFinder(this.#apps, (word) => this.#index.knows(word));
    const read = clausesOf(message, finder, this.#index).flatMap((clause) => this.#clause(clause));
    const definite = read.filter((wish) => wish.type !== 'talk' && !(wish.type === 'menu' && wish.mayBeTalk));
    const distinct = definite.filter(
      (wish, at) => definite.findIndex((other) => isDeepStrictEqual(other, wish)) === at,
    );
    const wishes = distinct.length ? this.#withoutPreamble(distinct) : [this.#whenNothingIsDefinite(read)];
    const onlyLooks = this.#forbidsChanges || ONLY_LOOKING.test(text);
    return {
      wishes: wishes.slice(0, MAX_WISHES),
      fixes: onlyLooks ? 'never' : ASKS_FOR_FIX.test(text) ? 'always' : 'unless declined',
    };
  }

  #goAhead(): Wish[] {
    const { leftUndone } = this.#earlier;
    return leftUndone.length
      ? leftUndone.map(calling)
      : [{ type: 'say', text: 'Nothing is waiting to be done. Tell me what to look at, or what to change.' }];
  }

  #whenNothingIsDefinite(read: Wish[]): Wish {
    if (this.#forbidsChanges) return { type: 'say', text: 'All right, I will leave it as it is.' };
    return read.find(({ type }) => type === 'menu') ?? { type: 'talk' };
  }

  /** In "something is wrong, jellyfin is down", the first half only leads up to the second. */
  #withoutPreamble(wishes: Wish[]): Wish[] {
    const whole = this.#fallback(false);
    const [first, ...others] = wishes;
    const isPreamble =
      whole &&
      isDeepStrictEqual(first, calling(callFor(whole))) &&
      others.some((wish) => wish.type === 'call' && wish.call.args.name);
    return isPreamble && this.#wasVague ? others : wishes;
  }

  #wasVague = false;

  #clause(clause: Clause): Wish[] {
    const reference = clause.mentions.length ? undefined : resolveReference(clause.words, this.#subjects, this.#apps);
    const words = reference?.words ?? clause.words;
    const named = clause.mentions.flatMap(({ apps }) => (apps.length === 1 ? apps.map(({ name }) => name) : []));
    if (named.length)
      this.#subjects = [
        [...new Set([...(isBare(words) && this.#previous ? (this.#subjects[0] ?? []) : []), ...named])],
        ...this.#subjects,
      ];

    if (this.#isProhibition(words)) {
      this.#forbidsChanges = true;
      this.#previous = undefined;
      return [];
    }
    const plain = words
      .slice(
        Math.max(
          words.findIndex((word) => !FILLERS.has(word)),
          0,
        ),
      )
      .join(' ');
    if (GENERAL_QUESTION.test(plain)) return [{ type: 'talk' }];

    const number = Number(words.find((word) => /^[1-9]\d{0,3}$/.test(word))) || undefined;
    const on = (options: Option[]): Wish[] => {
      this.#previous = options[0];
      if (clause.mentions.length)
        return clause.mentions.flatMap((mention) => this.#onMention(options, mention, number));
      return this.#onReferents(options, reference?.referents ?? oneOf(this.#subjects[0] ?? []), number);
    };
    return (
      this.#asCommand(words, on) ??
      (words.includes(APP) ? this.#aboutAnApp(words, clause, on) : this.#aboutNoApp(words, on))
    );
  }

  /** "don't restart it" forbids. "it will not start" and "I can't stop it" only report. */
  #isProhibition(words: string[]): boolean {
    const at = words.findIndex((word) => NEGATIONS.has(word));
    if (at < 0) return false;
    const [before, after] = [words.slice(0, at), words.slice(at + 1)];
    const meddles = this.#index.hasCommandVerb(after) || after.some((word) => MEDDLING.has(word));
    const isAddressedToUs = before.every(
      (word) =>
        /^(do|would|rather|prefer|there|is|better|definitely|whatever|you)$/.test(word) ||
        (FILLERS.has(word) && !/^(can|could|will)$/.test(word)),
    );
    // German puts the verb first: "starte es nicht neu".
    const commandsFirst =
      this.#index.command(words.filter((word) => !NEGATIONS.has(word) && word !== 'es')) && !words.includes('not');
    if (meddles && !isAddressedToUs && /^(without|ohne|sin|sans|senza|sem|zonder)$/.test(words[at] ?? '')) {
      this.#forbidsChanges = true;
      words.length = at;
    }
    return (
      (meddles && isAddressedToUs && !/^(no|non|nao|ne)$/.test(words[at] ?? '')) ||
      (words[at] === 'no' && meddles && /^(need|restart|changes)/.test(after[0] ?? '')) ||
      Boolean(commandsFirst && before.length && before[0] !== APP) ||
      /^(no (lo |la )?\w+(ies|es|as)|ne (le |la )?\w+ pas)\b/.test(words.join(' '))
    );
  }

  #asCommand(words: string[], on: (options: Option[]) => Wish[]): Wish[] | undefined {
    const command = this.#index.command(words);
    const diagnose = this.#fallback(true);
    if (!command || !diagnose) return undefined;
    const { option, rest } = command;
    if (rest.every((word) => word === APP)) return on([option]);

    const [reading] = this.#reads(words);
    if (reading && reading.score >= SURE && this.#reads(rest)[0]?.score) return undefined;
    if (words.includes(APP))
      return on(rest.some((word) => this.#index.knows(word) && !STOP_WORDS.has(word)) ? [option, diagnose] : [option]);
    if (rest.some((word) => MACHINES.has(word)))
      return [
        { type: 'say', text: 'I start, stop and restart apps one by one, not a whole server. Tell me which app.' },
      ];
    return rest.length <= 2 ? this.#unknownApp(option, rest, words) : undefined;
  }

  #aboutAnApp(words: string[], clause: Clause, on: (options: Option[]) => Wish[]): Wish[] {
    const diagnose = this.#fallback(true);
    if (!diagnose) return [];
    if (isBare(words)) return on([this.#inherited(words) ?? diagnose]);

    const matches = this.#reads(words);
    const [best] = matches;
    const isNamed = clause.mentions.some(({ by }) => by === 'name');
    if (
      best &&
      !best.option.needsApp &&
      best.score >= SURE + CLEAR_LEAD &&
      !isNamed &&
      best.option !== this.#fallback(false)
    )
      return [calling(callFor(best.option))];
    // "it" may be the weather.
    if (!clause.mentions.length && (best?.score ?? 0) < POSSIBLE) return [];

    const [top] = matches.filter(({ option }) => option.needsApp);
    const usual = matches.find(({ option }) => option === diagnose)?.score ?? 0;
    if (!top || top.option === diagnose || top.score < POSSIBLE || top.score < usual + CLEAR_LEAD) {
      const mayCommand = this.#index.options.find(
        (option) =>
          option.isChange &&
          usual < POSSIBLE &&
          this.#index.search(words)[0]?.option === option &&
          words.includes(wordsOf(option.command)[0] ?? ''),
      );
      return on(mayCommand && !words.some((word) => NEGATIONS.has(word)) ? [diagnose, mayCommand] : [diagnose]);
    }
    return on([top.option]);
  }

  #aboutNoApp(words: string[], on: (options: Option[]) => Wish[]): Wish[] {
    const matches = this.#reads(words).filter(({ score }) => score >= POSSIBLE);
    const unknown = words.filter((word) => !this.#index.knows(word) && !MACHINES.has(word) && !/^\d+$/.test(word));
    const [asName] =
      unknown.length && unknown.length <= 3 ? this.#reads(words.filter((word) => !unknown.includes(word))) : [];
    const isAboutMachine = words.some((word) => MACHINES.has(word));
    if (
      asName?.option.needsApp &&
      asName.score >= FITS_A_NAME &&
      !isAboutMachine &&
      words.join(' ').includes(unknown.join(' '))
    ) {
      return this.#unknownApp(asName.option, unknown, words);
    }

    const whole = this.#fallback(false);
    const hasSubject = this.#subjects.length > 0 && !isAboutMachine;
    // With no app in sight, "why is it broken" is a question about everything.
    const widened = matches.map((match) =>
      match.option.isDefault && whole && !hasSubject ? { ...match, option: whole } : match,
    );
    const ranked = widened.filter(({ option }, at) => widened.findIndex((other) => other.option === option) === at);
    const [best, second] = ranked;
    if (!best) return [];
    if (
      best.score >= SURE &&
      (!second || best.score >= second.score + CLEAR_LEAD || best.option.isDefault || second.option.isDefault)
    ) {
      this.#wasVague ||= words.some((word) => /^(something|help|problem|issue|what)$/.test(word));
      return best.option.needsApp ? on([best.option]) : [calling(callFor(best.option))];
    }
    const [subject] = hasSubject ? (this.#subjects[0] ?? []) : [];
    const choices = ranked
      .filter(({ option }) => subject || !option.needsApp)
      .slice(0, MENU_LENGTH)
      .map(({ option }) => choiceOf(option, subject));
    return choices.length ? [{ type: 'menu', choices, mayBeTalk: best.score < SURE && !isAboutMachine }] : [];
  }

  /** A bare name asks the same as the clause before, or the turn before. A change carries over only with "and" or "too". */
  #inherited(words: string[]): Option | undefined {
    if (this.#previous) return this.#previous;
    const { lastRequest } = this.#earlier;
    const last = this.#index.options.find((option) => {
      const { tool, args } = callFor(option, String(lastRequest?.args.name));
      return (
        option.needsApp &&
        tool === lastRequest?.tool &&
        Object.entries(args).every(([key, value]) => lastRequest.args[key] === value)
      );
    });
    const continues = CONTINUES.test(words.join(' ')) && !words.includes('about');
    return last && (continues || (!last.isChange && words.length > 1)) ? last : undefined;
  }

  #onMention(options: Option[], { apps, said, by }: Mention, number?: number): Wish[] {
    const diagnose = this.#fallback(true);
    if (apps.length === 0) return diagnose ? [calling(callFor(diagnose, said))] : [];
    const names = apps.map(({ name }) => name);
    const [{ project } = {}] = apps;
    const onlyDiagnoses = options.length === 1 && options[0] === diagnose;
    if (
      onlyDiagnoses &&
      apps.length > 1 &&
      project &&
      apps.every((app) => app.project === project) &&
      !this.#apps.some(({ name }) => name === project)
    ) {
      return this.#onReferents(options, oneOf([project]));
    }
    const inHand = names.filter((name) => this.#subjects[0]?.includes(name));
    if (by === 'purpose' && inHand.length === 1) return this.#onReferents(options, oneOf(inHand), number);
    return this.#onReferents(options, oneOf(names), number);
  }

  #onReferents(options: Option[], { names, isUnsure }: Referents, number?: number): Wish[] {
    const [option] = options;
    const whole = this.#fallback(false);
    if (!option) return [];
    if (isUnsure && option.isDefault && names.length === 0 && whole) return [calling(callFor(whole))];
    if (isUnsure) return [this.#whichApp('Which app do you mean?', option, names)];
    this.#subjects =
      this.#subjects[0]?.some((name) => names.includes(name)) &&
      this.#previous &&
      this.#subjects !== this.#earlier.subjects
        ? this.#subjects
        : [names, ...this.#subjects];
    return names.map((name) =>
      options.length === 1
        ? calling(callFor(option, name, number))
        : { type: 'menu', choices: options.map((each) => choiceOf(each, name)), mayBeTalk: false },
    );
  }

  /** "my recipe thing" gets buttons. A bare unknown name goes to the diagnosis, which lists the nearest; never to a change. */
  #unknownApp(option: Option, unknown: string[], words: string[]): Wish[] {
    const said = unknown.join(' ');
    const isDescribed = DEFINITE.has(words[words.indexOf(unknown[0] ?? '') - 1] ?? '') && this.#apps.length > 0;
    if (isDescribed) return [this.#whichApp(`Which app do you mean by "${said}"?`, option, [])];
    return [calling(callFor(this.#fallback(true) ?? option, said))];
  }

  #whichApp(question: string, option: Option, candidates: string[]): Wish {
    const downFirst = this.#apps.toSorted((a, b) => Number(a.isRunning) - Number(b.isRunning)).map(({ name }) => name);
    const names = (candidates.length ? candidates : downFirst).slice(0, MAX_BUTTONS);
    return { type: 'ask', question, choices: names.map((name) => ({ label: name, call: callFor(option, name) })) };
  }

  #reads(words: string[]): Match[] {
    return this.#index.search(words).filter(({ option }) => !option.isChange);
  }

  #fallback(forApp: boolean): Option | undefined {
    return this.#index.options.find(({ isDefault, needsApp }) => isDefault && needsApp === forApp);
  }
}

export const understand = (message: string, index: IntentIndex, apps: KnownApp[], earlier: Recall): Understanding =>
  new Reader(index, apps, earlier).read(message);

const choiceOf = (option: Option, app = ''): Choice => ({
  label: option.command.replace(APP, app),
  call: callFor(option, app),
});
