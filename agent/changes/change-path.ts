import { isDeepStrictEqual } from 'node:util';
import { OUTCOME_LABELS, type Plan } from '../contract/change.ts';
import { messageOf } from '../contract/format.ts';
import type { Json, ToolResult } from '../contract/result.ts';
import type { Settings } from '../contract/settings.ts';
import type { Step } from '../contract/turn.ts';
import { type Decision, decide } from '../policy/decide.ts';
import type { ChatGrants } from '../policy/grants.ts';
import type { Redactor } from '../policy/redactor.ts';
import { untilAborted } from '../support/abort.ts';
import { Queue } from '../support/queue.ts';
import type { ChangeTool, Draft, ToolContext, Verdict } from '../tools/tool.ts';
import type { AuditLog, NewAuditEntry } from './audit.ts';
import type { Caller } from './caller.ts';
import type { Requests } from './requests.ts';

export type StepEnding = Pick<Step, 'status' | 'outcome'> & { result: ToolResult };

export interface Change {
  tool: ChangeTool;
  args: Json;
  context: ToolContext;
  caller: Caller;
  /** Shows the step as waiting until the person has answered. */
  waitFor<Value>(answer: Promise<Value>): Promise<Value>;
}

interface Services {
  requests: Requests;
  audit: AuditLog;
  grants: ChatGrants;
  redactor: Redactor;
  settings(): Settings;
}

interface Prepared {
  plan: Plan;
  draft: Draft<unknown>;
}

type Consent = Pick<NewAuditEntry, 'decision' | 'decidedBy'>;
type Denial = Extract<Decision, { verdict: 'deny' }>;

const REDRAWN = 'Things changed after the last card was drawn, so here it is again, as they are now.';
const MAX_DRAWS = 5;

/** The one path of every change: prepare, decide, recheck, apply, verify, record. */
export class ChangePath {
  readonly #services: Services;
  /** No other change of this process may come between a recheck and its apply. */
  readonly #oneAtATime = new Queue();

  constructor(services: Services) {
    this.#services = services;
  }

  async carryOut(change: Change): Promise<StepEnding> {
    const atOnce = this.#decide(change);
    if (atOnce.verdict === 'deny') return this.#refuse(change, atOnce);

    for (let draw = 1; draw <= MAX_DRAWS; draw++) {
      const prepared = await untilAborted(this.#prepare(change), change.caller.signal);
      if (!('plan' in prepared)) return { status: 'done', result: prepared };

      const consent = await this.#obtainConsent(change, prepared, draw > 1);
      if ('status' in consent) return consent;

      const applied = await this.#oneAtATime.run(() => this.#recheckAndApply(change, prepared.plan, consent));
      if (applied === 'stale') continue;
      return 'status' in applied ? applied : this.#conclude(applied.entry, await this.#verify(change, applied.data));
    }
    throw new Error('Things kept changing while this was being decided, so nothing was done. Try again in a moment.');
  }

  #decide({ tool, caller }: Change, prepared?: Prepared): Decision {
    const { readOnly, grants } = this.#services.settings();
    const doubt = caller.doubt ?? (prepared?.draft.loose ? 'the name matched only loosely' : undefined);
    return decide(
      { tool: tool.name, tier: prepared?.plan.tier ?? tool.tier, targets: prepared?.plan.targets ?? [], doubt },
      { mode: caller.mode(), readOnly, grants: this.#services.grants.heldBy(caller.chatId, grants) },
    );
  }

  async #prepare({ tool, args, context }: Change): Promise<Prepared | ToolResult> {
    const draft = await tool.prepare(args, context);
    if (!('fingerprint' in draft)) return draft;
    const { title, targets, details, impact, fingerprint } = draft;
    const tier = draft.risky ? 'risky' : tool.tier;
    const plan: Plan = { version: 1, tool: tool.name, tier, title, targets, details, impact, fingerprint };
    return { draft, plan: this.#services.redactor.deep(plan) };
  }

  async #obtainConsent(change: Change, prepared: Prepared, isRedrawn: boolean): Promise<Consent | StepEnding> {
    const { plan } = prepared;
    const { caller } = change;
    const decision = this.#decide(change, prepared);
    if (decision.verdict === 'deny') return this.#refuse(change, decision, plan);
    if (decision.verdict === 'allow') return { decision: 'granted', decidedBy: decision.by };

    const canAllowForChat = plan.tier !== 'risky' && caller.chatId !== undefined;
    const card = { kind: 'approval', plan, canAllowForChat, note: isRedrawn ? REDRAWN : decision.note } as const;
    const { answer, by } = await change.waitFor(this.#services.requests.ask(card, caller));
    if (answer.type === 'approve') {
      if (answer.forChat && canAllowForChat && caller.chatId) this.#services.grants.allow(caller.chatId, plan);
      return { decision: 'approved', decidedBy: by };
    }
    const reason = answer.type === 'decline' ? answer.reason || undefined : undefined;
    this.#record(change, plan, { decision: 'declined', decidedBy: by, reason });
    const summary = `"${plan.title}" was declined, so nothing was changed.${reason ? ` Reason: ${reason}` : ''}`;
    return { status: caller.signal.aborted ? 'stopped' : 'declined', result: { summary } };
  }

  async #recheckAndApply(
    change: Change,
    plan: Plan,
    consent: Consent,
  ): Promise<{ entry: number; data: unknown } | StepEnding | 'stale'> {
    const notApplied = (outcomeSummary: string): void =>
      void this.#record(change, plan, { ...consent, outcome: 'not_applied', outcomeSummary });

    const fresh = await untilAborted(this.#prepare(change), change.caller.signal).catch((error) => {
      notApplied(change.caller.signal.aborted ? 'The turn was stopped first.' : messageOf(error));
      throw error;
    });
    if (!('plan' in fresh) || !isDeepStrictEqual(fresh.plan, plan)) {
      notApplied('Things had changed by the time it was to be applied.');
      return 'stale';
    }
    const decision = this.#decide(change, fresh);
    if (decision.verdict === 'deny') {
      notApplied(decision.reason);
      return this.#refuse(change, decision, plan);
    }
    if (decision.verdict === 'ask' && consent.decision === 'granted') return 'stale';

    // Committed before acting, so that a crash leaves "unknown" rather than no trace.
    const entry = this.#record(change, plan, { ...consent, outcome: 'applying' });
    try {
      change.context.progress('Applying');
      // Stop never abandons an apply.
      await change.tool.apply(fresh.draft.data, { ...change.context, signal: new AbortController().signal });
      return { entry, data: fresh.draft.data };
    } catch (error) {
      return this.#conclude(entry, { outcome: 'failed', summary: `"${plan.title}" did not work. ${messageOf(error)}` });
    }
  }

  async #verify({ tool, context }: Change, data: unknown): Promise<Verdict> {
    context.progress('Checking that it worked');
    return untilAborted(tool.verify(data, context), context.signal).catch((error) => {
      const why = context.signal.aborted ? 'the check was stopped' : `it could not be checked (${messageOf(error)})`;
      return { outcome: 'inconclusive', summary: `The change was applied, but ${why}.` };
    });
  }

  #conclude(entry: number, { outcome, ...result }: Verdict): StepEnding {
    this.#services.audit.conclude(entry, outcome, this.#services.redactor.text(result.summary));
    const summary = `${OUTCOME_LABELS[outcome]}: ${result.summary}`;
    return { status: outcome === 'failed' ? 'failed' : 'done', outcome, result: { ...result, summary } };
  }

  #refuse(change: Change, { by, reason }: Denial, plan?: Plan): StepEnding {
    this.#record(change, plan, { decision: 'refused', decidedBy: by, reason });
    return {
      status: 'refused',
      result: { summary: `"${plan?.title ?? change.tool.label(change.args)}" was not done. ${reason}` },
    };
  }

  #record({ tool, args, caller }: Change, plan: Plan | undefined, entry: Consent & Partial<NewAuditEntry>): number {
    const { audit, redactor } = this.#services;
    const title = plan?.title ?? tool.label(args);
    return audit.record(redactor.deep({ tool: tool.name, args, title, plan, askedBy: caller.askedBy, ...entry }));
  }
}
