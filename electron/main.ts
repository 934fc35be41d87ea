import { join } from 'node:path';
import { app, dialog } from 'electron';
import { messageOf } from '../agent/contract/format.ts';
import { waitingIn } from '../agent/contract/proposal.ts';
import { ensureHome } from '../agent/host/home.ts';
import { Steward } from '../agent/steward.ts';
import { StatePublisher } from '../agent/view/app-state.ts';
import { commandDispatcher } from '../agent/view/commands.ts';
import { answerCommands } from './ipc.ts';
import { installMenu } from './menu.ts';
import { Announcer } from './notifications.ts';
import { registerPageScheme, servePages } from './pages.ts';
import { desktopPorts } from './ports.ts';
import { StewardTray } from './tray.ts';
import { MainWindow } from './window.ts';

function run(home: string): void {
  const steward = new Steward(desktopPorts(home));
  const state = new StatePublisher(steward);
  const window = new MainWindow();
  const tray = new StewardTray(window);
  const announcer = new Announcer(window);

  servePages();
  installMenu();
  answerCommands(window, commandDispatcher(steward, state));
  steward.events.listen((event) => {
    window.send(event);
    if (event.type !== 'state.changed') return;
    const { requests, proposals, notices, watch, settings } = event.state;
    const { notify, watch: watching } = steward.settings.readIfSound() ?? {};
    if (notices) announcer.tell(notices, { isWanted: notify?.desktop ?? true });
    if (!(requests || proposals || watch || settings)) return;
    const waiting = waitingIn({ requests: steward.requests.pending(), proposals: steward.proposals.list() });
    tray.show(waiting, watching?.on ? steward.watch.state() : undefined);
    announcer.update(waiting);
  });
  void state.publishAll();
  steward.keepSchedule(console.error);
  window.show();

  app.on('second-instance', () => window.show());
  app.on('activate', () => window.show());
  // Having a listener is what keeps Steward in the tray once its window has closed.
  app.on('window-all-closed', () => {});
  app.on('will-quit', (event) => event.preventDefault());
  app.once('will-quit', () => {
    state.close();
    void steward.close().finally(() => app.exit());
  });
}

function giveUp(error: unknown): void {
  dialog.showErrorBox('Steward cannot start', messageOf(error));
  app.exit(1);
}

try {
  const home = ensureHome();
  // The lock is per data folder, so the demo can run beside the real thing.
  app.setPath('userData', join(home, 'window'));
  registerPageScheme();
  if (app.requestSingleInstanceLock())
    app
      .whenReady()
      .then(() => run(home))
      .catch(giveUp);
  else app.exit();
} catch (error) {
  giveUp(error);
}
