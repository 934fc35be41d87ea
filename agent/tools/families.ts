import { appsFamily } from './apps/index.ts';
import { coreFamily } from './core/index.ts';
import type { Family } from './tool.ts';

const onDemand = [appsFamily];

export const FAMILIES: Family[] = [coreFamily(onDemand), ...onDemand];
