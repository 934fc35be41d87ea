import { ipcMain } from 'electron';
import type { Dispatch } from '../agent/view/commands.ts';
import { COMMAND_CHANNEL } from './channels.ts';
import type { MainWindow } from './window.ts';

/** The one gateway from the window to the agent. */
export function answerCommands(window: MainWindow, dispatch: Dispatch): void {
  ipcMain.handle(COMMAND_CHANNEL, ({ senderFrame }, name, input) =>
    window.owns(senderFrame) ? dispatch(name, input) : { ok: false, error: "Only Steward's own window may ask that." },
  );
}
