import { join } from 'node:path';
import { app, dialog } from 'electron';
import { messageOf } from '../agent/contract/format.ts';
import { ensureHome } from '../agent/host/home.ts';
import { answerCommands } from './ipc.ts';
import { wasStartedAtLogin } from './login-item.ts';
import { installMenu } from './menu.ts';
import { registerPageScheme, servePages } from './pages.ts';
import { QuickAsk } from './quick-ask.ts';
import { MainWindow } from './window.ts';

function giveUp(error: unknown): void {
  dialog.showErrorBox('Steward cannot start', messageOf(error));
  app.exit(1);
}

async function run(home: string): Promise<void> {
  // The agent loads while Chromium starts, and the page while the agent does.
  const loading = import('./run-agent.ts');
  await app.whenReady();
  const window = new MainWindow();
  const quickAsk = new QuickAsk();
  servePages();
  installMenu(window, quickAsk, home);
  if (!wasStartedAtLogin()) window.show();
  const agent = loading.then(({ runAgent }) => runAgent(home, window, quickAsk));
  answerCommands(window, quickAsk, agent);

  app.on('second-instance', () => window.show());
  app.on('activate', () => window.show());
  // Having a listener is what keeps Steward in the tray once its window has closed.
  app.on('window-all-closed', () => {});
  await agent;
}

try {
  const home = ensureHome();
  // The lock is per data folder, so the demo can run beside the real thing.
  app.setPath('userData', join(home, 'window'));
  registerPageScheme();
  if (app.requestSingleInstanceLock()) run(home).catch(giveUp);
  else app.exit();
} catch (error) {
  giveUp(error);
}
