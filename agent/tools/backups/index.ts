import type { Family } from '../tool.ts';
import { backUp } from './back-up.ts';
import { moveApp } from './move-app.ts';
import { addRepository, checkRepository } from './repository-tools.ts';
import { restoreBackup } from './restore.ts';
import { checkBackups, listBackupFiles, listSnapshots } from './survey-tools.ts';

export const backupsFamily: Family = {
  name: 'backups',
  holds: 'back up, restore, move an app',
  tools: [checkBackups, listSnapshots, listBackupFiles, checkRepository, addRepository, backUp, restoreBackup, moveApp],
};
