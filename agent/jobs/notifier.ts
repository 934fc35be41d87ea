import { requireNoLogin } from '../connections/services/services.ts';
import { askerOf } from '../contract/audit.ts';
import type { CommandInput } from '../contract/commands.ts';
import { messageOf, shorten } from '../contract/format.ts';
import type { Json, Severity } from '../contract/result.ts';
import type { Settings } from '../contract/settings.ts';
import type { Announcement, SentNotice } from '../contract/unattended.ts';
import type { Network } from '../host/network.ts';
import type { Secrets } from '../host/secrets.ts';
import type { SettingsFile } from '../host/settings-file.ts';
import type { Redactor } from '../policy/redactor.ts';
import type { Database } from '../store/database.ts';
import { newId } from '../store/ids.ts';
import { rootCause, UsageError } from '../support/errors.ts';
import type { Events } from '../support/events.ts';
import { cutMiddle } from '../support/text.ts';

const KEPT = 100;
const MAX_TITLE = 120;
/** ntfy takes 4,096 bytes. */
const MAX_TEXT_BYTES = 3000;
const PATIENCE_MS = 15_000;
const PRIORITIES: Partial<Record<Severity, number>> = { critical: 4, ok: 2 };

type Phone = NonNullable<Settings['notify']['phone']>;

interface Parts {
  database: Database;
  settings: SettingsFile;
  secrets: Secrets;
  network: Network;
  redactor: Redactor;
  events: Events;
}

/** The token is filed under the address, so that no edit sends it somewhere new. */
const accountOf = ({ address }: Phone): string => `notify@${new URL(address).origin}`;

/** Both kinds get JSON, so that no text ever stands in a header. */
function postOf({ kind, address }: Phone, { title, text, severity }: Announcement): { url: URL; body: Json } {
  const url = new URL(address);
  // Slack reads `text`, Discord `content`, and Gotify `message`.
  const whole = `${title}\n${text}`.trim();
  if (kind === 'webhook')
    return {
      url,
      body: {
        title,
        message: text,
        severity,
        text: whole.replace(/[<>]/g, (mark) => (mark === '<' ? '‹' : '›')),
        content: shorten(whole, 2000),
        allowed_mentions: { parse: [] },
      },
    };
  const [, base = '', topic] = /^(.*)\/([\w-]{1,64})\/*$/.exec(url.pathname) ?? [];
  if (!topic) throw new UsageError('An ntfy address ends in its topic, as in https://ntfy.sh/my-long-secret-topic.');
  return {
    url: new URL(`${base}/${url.search}`, url),
    body: { topic, title, message: text || title, priority: severity && PRIORITIES[severity] },
  };
}

/** Messages to the user: the desktop shows what is stored here, and the phone gets a copy. Only Settings says where. */
export class Notifier {
  readonly #parts: Parts;
  readonly #posts = new Set<Promise<unknown>>();

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.events.listen((event) => {
      if (event.type !== 'request.opened') return;
      const { approvals, phone } = parts.settings.readIfSound()?.notify ?? {};
      if (phone && (approvals || askerOf(event.request) === 'job'))
        this.#post(phone, { title: 'Steward', text: 'Something is waiting for your answer.' }).catch(() => {});
    });
  }

  /** Newest first. */
  list(limit = 20): SentNotice[] {
    return this.#parts.database.documents(
      `SELECT json_set(body, '$.id', id) AS body FROM notices ORDER BY id DESC LIMIT ?`,
      limit,
    );
  }

  /** A phone that cannot be reached is noted on the notice, and is no error. */
  async send(raw: Announcement): Promise<SentNotice> {
    const { database, redactor, settings, events } = this.#parts;
    const message = {
      ...raw,
      title: shorten(redactor.text(raw.title), MAX_TITLE),
      text: cutMiddle(redactor.text(raw.text), MAX_TEXT_BYTES),
    };
    const stored = { ...message, at: Date.now() };
    let id = 0;
    // The phone is told even while the disk is full.
    database.eventually(`notice ${newId()}`, () => {
      id ||= database.run('INSERT INTO notices (body) VALUES (?)', JSON.stringify(stored)).id;
      database.run('DELETE FROM notices WHERE id <= ?', id - KEPT);
      events.emit({ type: 'notice.sent', notice: { ...stored, id } });
    });
    const phone = settings.readIfSound()?.notify.phone;
    const problem = phone && (await this.#post(phone, message).then(() => undefined, messageOf));
    if (problem)
      database.eventually(`notice ${newId()}`, () =>
        database.run('UPDATE notices SET body = ? WHERE id = ?', JSON.stringify({ ...stored, problem }), id),
      );
    return { ...stored, id, problem };
  }

  /** Sends a test, and saves the destination if that arrives. Without one, the phone is forgotten. */
  async setPhone({ phone, token }: CommandInput<'notify.setPhone'>): Promise<void> {
    const { settings, secrets } = this.#parts;
    if (phone) requireNoLogin(phone.address);
    if (phone) await this.#post(phone, { title: 'Steward', text: 'Messages from Steward arrive here.' }, token);
    const { notify } = settings.read();
    if (notify.phone && (!phone || accountOf(phone) !== accountOf(notify.phone)))
      await secrets.remove(accountOf(notify.phone));
    if (phone && token) await secrets.set(accountOf(phone), token);
    settings.update({ notify: { ...notify, phone } });
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#posts);
  }

  #post(phone: Phone, message: Announcement, token?: string): Promise<void> {
    const post = this.#deliver(phone, message, token).finally(() => this.#posts.delete(post));
    this.#posts.add(post);
    return post;
  }

  /** A topic or a webhook's path is as good as a password, so an error names only the host. */
  async #deliver(phone: Phone, message: Announcement, typedToken?: string): Promise<void> {
    const { network, secrets } = this.#parts;
    const { url, body } = postOf(phone, message);
    const token = typedToken || (await secrets.get(accountOf(phone), phone.tokenVariable)).value;
    const response = await network
      .fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
        body: JSON.stringify(body),
        redirect: 'manual',
        signal: AbortSignal.timeout(PATIENCE_MS),
      })
      .catch((error) => {
        throw new Error(
          `Steward cannot reach ${url.host} (${rootCause(error).message}). Check the address under Settings, Notifications.`,
        );
      });
    await response.body?.cancel();
    if (!response.ok)
      throw new Error(
        `${url.host} answered with HTTP ${response.status}. Check the address and the token under Settings, Notifications.`,
      );
  }
}
