import { appsFamily } from './apps/index.ts';
import { coreFamily } from './core/index.ts';
import { imagesFamily } from './images/index.ts';
import { networkFamily } from './network/index.ts';
import { storageFamily } from './storage/index.ts';
import { systemFamily } from './system/index.ts';
import type { Family } from './tool.ts';
import { webFamily } from './web/index.ts';

const onDemand = [appsFamily, imagesFamily, storageFamily, systemFamily, networkFamily, webFamily];

export const FAMILIES: Family[] = [coreFamily(onDemand), ...onDemand];
