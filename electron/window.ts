import { join } from 'node:path';
import { BrowserWindow, nativeTheme, shell, type WebFrameMain } from 'electron';
import type { NumberedEvent } from '../agent/contract/events.ts';
import { EVENT_CHANNEL } from './channels.ts';
import { icon } from './icons.ts';
import { addContextMenu } from './menu.ts';
import { ORIGIN } from './pages.ts';

const PAGE = `${ORIGIN}/index.html`;

/** Steward's one window. It is only a view, so closing it destroys it and frees its memory. */
export class MainWindow {
  #window?: BrowserWindow;
  /** Where the view was when it closed. */
  #route = '';
  #bounds: Partial<Electron.Rectangle> = { width: 1120, height: 760 };

  get isInFront(): boolean {
    return this.#window?.isFocused() ?? false;
  }

  owns(frame: WebFrameMain | null): boolean {
    return frame !== null && frame === this.#window?.webContents.mainFrame && frame.origin === ORIGIN;
  }

  send(event: NumberedEvent): void {
    this.#window?.webContents.send(EVENT_CHANNEL, event);
  }

  /** Raises the window, at a route such as `#request/ID` if one is given. */
  show(route?: string): void {
    const isNew = !this.#window;
    this.#window ??= this.#create();
    // An open page takes a new fragment without loading again.
    if (isNew || route) void this.#window.loadURL(PAGE + (route ?? this.#route)).catch(() => {});
    if (this.#window.isMinimized()) this.#window.restore();
    this.#window.show();
  }

  #create(): BrowserWindow {
    const window = new BrowserWindow({
      ...this.#bounds,
      minWidth: 720,
      minHeight: 480,
      title: 'Steward',
      icon: icon('app'),
      autoHideMenuBar: true,
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#151619' : '#ffffff',
      webPreferences: {
        preload: join(import.meta.dirname, '..', 'preload', 'preload.cjs'),
        sandbox: true,
        contextIsolation: true,
        spellcheck: false,
      },
    });
    const { webContents } = window;
    addContextMenu(webContents);
    webContents.on('will-navigate', (event) => event.url === webContents.getURL() || event.preventDefault());
    webContents.setWindowOpenHandler(({ url }) => {
      if (/^https?:\/\//.test(url)) void shell.openExternal(url);
      return { action: 'deny' };
    });
    webContents.on('did-navigate-in-page', (_, url) => (this.#route = new URL(url).hash));
    webContents.on('render-process-gone', () => window.destroy());
    window.on('close', () => (this.#bounds = window.getNormalBounds()));
    window.on('closed', () => (this.#window = undefined));
    return window;
  }
}
