import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { app } from 'electron';

const IN_THE_TRAY = '--hidden';

export const wasStartedAtLogin = (): boolean =>
  process.argv.includes(IN_THE_TRAY) || (process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin);

/** A desktop entry is unescaped twice: as a value, and then as a command. */
const quoted = (word: string): string =>
  `"${word
    .replace(/["`$\\]/g, '\\$&')
    .replaceAll('\\', '\\\\')
    .replaceAll('\n', '\\n')
    .replaceAll('%', '%%')}"`;

export function startAtLogin(isWanted: boolean): void {
  const args = [...(app.isPackaged ? [] : [app.getAppPath()]), IN_THE_TRAY];
  if (process.platform !== 'linux') {
    app.setLoginItemSettings({ openAtLogin: isWanted, args });
    return;
  }
  const folder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'autostart');
  const file = join(folder, 'steward.desktop');
  rmSync(file, { force: true });
  if (!isWanted) return;
  const unsandboxed = app.commandLine.hasSwitch('no-sandbox') ? ['--no-sandbox'] : [];
  const command = [process.env.APPIMAGE ?? process.execPath, ...unsandboxed, ...args].map(quoted).join(' ');
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, `[Desktop Entry]\nType=Application\nName=Steward\nIcon=steward\nExec=${command}\n`);
}
