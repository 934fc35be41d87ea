import { Notification } from 'electron';
import { type Request, requestTitle } from '../agent/contract/change.ts';
import { revealHidden, shorten } from '../agent/contract/format.ts';
import { icon } from './icons.ts';
import type { MainWindow } from './window.ts';

const LOOK_EVERY_MS = 500;

/** Linux's notification daemons read markup in a body. */
const bodyOf = (request: Request): string =>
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

  update(requests: Request[]): void {
    for (const [id, notification] of this.#announced) {
      if (requests.some((request) => request.id === id)) continue;
      notification.close();
      this.#announced.delete(id);
    }
    clearTimeout(this.#timer);
    const unannounced = requests.filter(({ id }) => !this.#announced.has(id));
    if (!this.#window.isInFront) for (const request of unannounced) this.#announce(request);
    else if (unannounced.length) this.#timer = setTimeout(() => this.update(requests), LOOK_EVERY_MS);
  }

  #announce(request: Request): void {
    const notification = new Notification({
      title: request.kind === 'approval' ? 'Steward needs your approval' : 'Steward has a question',
      body: bodyOf(request),
      icon: icon('app'),
      timeoutType: 'never',
    });
    notification.on('click', () => this.#window.show(`#request/${request.id}`));
    notification.show();
    this.#announced.set(request.id, notification);
  }
}
