import type { Family } from '../tool.ts';
import { appAction } from './app-action.ts';
import { getApp } from './get-app.ts';
import { listApps } from './list-apps.ts';
import { readLogs } from './read-logs.ts';
import { setMemoryLimit } from './set-memory-limit.ts';

export const appsFamily: Family = {
  name: 'apps',
  holds: 'list, settings, logs, start, stop, restart',
  tools: [listApps, getApp, readLogs, appAction, setMemoryLimit],
};
