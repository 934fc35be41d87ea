import { Menu, type MenuItemConstructorOptions, shell } from 'electron';
import { PAGES } from '../agent/contract/pages.ts';
import type { QuickAsk } from './quick-ask.ts';
import type { MainWindow } from './window.ts';

const SEPARATOR = { type: 'separator' } as const;

export function installMenu(window: MainWindow, quickAsk: QuickAsk, home: string): void {
  const isMac = process.platform === 'darwin';
  const opening = (label: string, route: string, key: string): MenuItemConstructorOptions => ({
    label,
    accelerator: `CommandOrControl+${key}`,
    click: () => window.show(`#${route}`),
  });
  const file: MenuItemConstructorOptions[] = [
    opening('New Chat', 'chat', 'N'),
    { label: 'Quick Ask', click: () => quickAsk.toggle() },
    opening('Settings', 'settings', ','),
    SEPARATOR,
    { role: 'close' },
    ...(isMac ? [] : [{ role: 'quit' } as const]),
  ];
  const view: MenuItemConstructorOptions[] = [
    ...Object.entries(PAGES).map(([route, label], at) => opening(label, route, String(at + 1))),
    SEPARATOR,
    { role: 'reload' },
    { role: 'resetZoom' },
    { role: 'zoomIn' },
    { role: 'zoomOut' },
    { role: 'togglefullscreen' },
  ];
  const help: MenuItemConstructorOptions[] = [
    { label: 'Open the Data Folder', click: () => void shell.openPath(home) },
    ...(isMac ? [] : [{ role: 'about' } as const]),
  ];
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      { label: 'File', submenu: file },
      { role: 'editMenu' },
      { label: 'View', submenu: view },
      { role: 'windowMenu' },
      { role: 'help', submenu: help },
    ]),
  );
}
