// The least that an Electron app can be: one window of Steward's size, with a box to type in.
import { app, BrowserWindow } from 'electron';

app.whenReady().then(() =>
  new BrowserWindow({
    width: 1120,
    height: 760,
    autoHideMenuBar: true,
    webPreferences: { spellcheck: false },
  }).loadURL('data:text/html,<textarea autofocus placeholder=Ask></textarea>'),
);
