import { join } from 'node:path';
import { BrowserWindow, type BrowserWindowConstructorOptions, nativeTheme, shell, type WebFrameMain } from 'electron';
import { addContextMenu } from './context-menu.ts';
import { icon } from './icons.ts';
import { ORIGIN } from './pages.ts';

export const PAGE = `${ORIGIN}/index.html`;

/** A sandboxed window that shows Steward's own page and never leaves it. */
export function createPageWindow(options: BrowserWindowConstructorOptions): BrowserWindow {
  const window = new BrowserWindow({
    ...options,
    icon: icon('app'),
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
  webContents.on('render-process-gone', () => window.destroy());
  return window;
}

export const isPageOf = (window: BrowserWindow | undefined, frame: WebFrameMain | null): boolean =>
  frame !== null && frame === window?.webContents.mainFrame && frame.origin === ORIGIN;
