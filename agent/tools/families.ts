import { appsFamily } from './apps/index.ts';
import { backupsFamily } from './backups/index.ts';
import { changesFamily } from './changes/index.ts';
import { coreFamily } from './core/index.ts';
import { filesFamily } from './files/index.ts';
import { imagesFamily } from './images/index.ts';
import { networkFamily } from './network/index.ts';
import { placesFamily } from './places/index.ts';
import { storageFamily } from './storage/index.ts';
import { systemFamily } from './system/index.ts';
import type { Family } from './tool.ts';
import { usersFamily } from './users/index.ts';
import { webFamily } from './web/index.ts';

const onDemand = [
  appsFamily,
  imagesFamily,
  storageFamily,
  systemFamily,
  networkFamily,
  webFamily,
  filesFamily,
  placesFamily,
  backupsFamily,
  usersFamily,
  changesFamily,
];

export const FAMILIES: Family[] = [coreFamily(onDemand), ...onDemand];
