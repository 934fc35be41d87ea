import { type BrowserWindow, globalShortcut, screen, type WebFrameMain } from 'electron';
import { createPageWindow, isPageOf, PAGE } from './page-window.ts';

const SIZE = { width: 620, height: 78 };

/** The small window that a global shortcut opens. It lasts only until it loses the focus. */
export class QuickAsk {
  #window?: BrowserWindow;

  owns(frame: WebFrameMain | null): boolean {
    return isPageOf(this.#window, frame);
  }

  /** Replaces the last shortcut. An empty one means none. */
  openOn(shortcut: string): void {
    globalShortcut.unregisterAll();
    try {
      if (!shortcut || globalShortcut.register(shortcut, () => this.toggle())) return;
    } catch {
      throw new Error(`"${shortcut}" is no shortcut. Press the keys that you want in the field.`);
    }
    throw new Error(
      `${shortcut} is taken by another program, or this desktop allows no global shortcuts. Choose other keys.`,
    );
  }

  toggle(): void {
    if (this.#window) this.close();
    else this.#window = this.#create();
  }

  close(): void {
    this.#window?.close();
  }

  #create(): BrowserWindow {
    const { x, y, width, height } = screen.getDisplayNearestPoint(screen.getCursorScreenPoint()).workArea;
    const window = createPageWindow({
      ...SIZE,
      x: x + Math.round((width - SIZE.width) / 2),
      y: y + Math.round(height / 4),
      title: 'Ask Steward',
      frame: false,
      resizable: false,
      alwaysOnTop: true,
      skipTaskbar: true,
    });
    void window.loadURL(`${PAGE}?quick-ask`).catch(() => {});
    window.on('blur', () => this.close());
    window.on('closed', () => (this.#window = undefined));
    return window;
  }
}
