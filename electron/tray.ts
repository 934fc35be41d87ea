import { app, Menu, Tray } from 'electron';
import { requestTitle } from '../agent/contract/change.ts';
import { revealHidden, shorten } from '../agent/contract/format.ts';
import type { Waiting } from '../agent/contract/proposal.ts';
import { icon } from './icons.ts';
import type { MainWindow } from './window.ts';

const LISTED = 15;

/** In a menu, a lone "&" marks a shortcut. */
const labelOf = (request: Waiting): string => shorten(revealHidden(requestTitle(request)), 60).replaceAll('&', '&&');

export class StewardTray {
  readonly #tray = new Tray(icon('tray'));
  readonly #window: MainWindow;

  constructor(window: MainWindow) {
    this.#window = window;
    this.#tray.on('click', () => window.show());
  }

  list(requests: Waiting[]): void {
    const status = requests.length ? `${requests.length} waiting for you` : 'Nothing is waiting';
    this.#tray.setImage(icon(requests.length ? 'tray-waiting' : 'tray'));
    this.#tray.setToolTip(`Steward: ${status.toLowerCase()}`);
    app.setBadgeCount(requests.length);
    this.#tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: status, enabled: false },
        ...requests.slice(0, LISTED).map((request) => ({
          label: labelOf(request),
          click: () => this.#window.show(`#request/${request.id}`),
        })),
        { type: 'separator' },
        { label: 'Open Steward', click: () => this.#window.show() },
        { label: 'Quit Steward', role: 'quit' },
      ]),
    );
  }
}
