import { join } from 'node:path';
import { startEngine } from './lab/engine.ts';
import { type Apps, Lab } from './lab/lab.ts';
import { needsOfLab } from './lab/needs.ts';
import { modelEnvironment, open } from './launch.ts';
import { say } from './setup/cache.mjs';

const APPS: Apps = {
  jellyfin: { fault: 'out_of_memory', restarts: true, logs: ['Scanning the media library'] },
  vaultwarden: 'stopped_by_hand',
  paperless: 'permission_denied',
  immich: { fault: 'dependency_down', needs: 'postgres' },
  postgres: 'stopped_by_hand',
  homeassistant: 'healthy',
  pihole: 'healthy',
};

/** Steward on a lab of its own, with a data folder of its own. Both are gone when it quits. */
export async function demo(args: string[]): Promise<number> {
  const missing = await needsOfLab();
  if (missing) throw new Error(`The demo cannot start its lab: ${missing}`);
  const model = await modelEnvironment(args, true);
  const engine = await startEngine();
  try {
    await new Lab(engine.folder).seed(APPS);
    say('The lab is up. Try "why is jellyfin restarting?" or "is everything ok?". Quitting Steward removes it.');
    return await open(args, { ...model, DOCKER_HOST: engine.address, STEWARD_HOME: join(engine.folder, 'steward') });
  } finally {
    await engine.stop();
  }
}
