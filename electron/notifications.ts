import { Notification } from 'electron';
import { requestTitle } from '../agent/contract/change.ts';
import { revealHidden, shorten } from '../agent/contract/format.ts';
import type { Waiting } from '../agent/contract/proposal.ts';
import { icon } from './icons.ts';
import type { MainWindow } from './window.ts';

const LOOK_EVERY_MS = 500;
const TITLES = {
  approval: 'Steward needs your approval',
  outside: 'A request waits in your dashboard',
  question: 'Steward has a question',
  proposal: 'Steward has left you a proposal',
};

/** The proposals under one answer are announced as one. */
const keyOf = (request: Waiting): string => (request.kind === 'proposal' && request.turnId) || request.id;

/** Linux's notification daemons read markup in a body. */
const bodyOf = (request: Waiting): string =>
  shorten(revealHidden(requestTitle(request)), 200)
    .replaceAll('<', '‹')
    .replaceAll('>', '›');

/** Announces each waiting request once, as soon as the window is not in front, and withdraws it once it is answered. */
export class Announcer {
  readonly #window: MainWindow;
  readonly #announced = new Map<string, Notification>();
  #timer?: NodeJS.Timeout;

  constructor(window: MainWindow) {
    this.#window = window;
  }

  update(requests: Waiting[]): void {
    for (const [id, notification] of this.#announced) {
      if (requests.some((request) => keyOf(request) === id)) continue;
      notification.close();
      this.#announced.delete(id);
    }
    clearTimeout(this.#timer);
    const unannounced = requests.filter((request) => !this.#announced.has(keyOf(request)));
    if (!this.#window.isInFront) for (const request of unannounced) this.#announce(request);
    else if (unannounced.length) this.#timer = setTimeout(() => this.update(requests), LOOK_EVERY_MS);
  }

  #announce(request: Waiting): void {
    if (this.#announced.has(keyOf(request))) return;
    const notification = new Notification({
      title: TITLES[request.kind],
      body: bodyOf(request),
      icon: icon('app'),
      timeoutType: 'never',
    });
    notification.on('click', () => this.#window.show(`#request/${request.id}`));
    notification.show();
    this.#announced.set(keyOf(request), notification);
  }
}
