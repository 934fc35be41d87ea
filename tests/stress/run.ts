// `npm run stress [FILTER]`. SEED picks the seed.
import { needsOfServers } from '../../build/lab/needs.ts';
import { DEBIAN_PACKAGES, ensureDebianPackages } from '../../build/setup/debian.ts';
import { runPackage } from '../../build/setup/processes.ts';
import { SEED } from './seeded.ts';

const missing = (await needsOfServers()) ?? (await ensureDebianPackages(DEBIAN_PACKAGES.desktop));
if (missing) throw new Error(`The stress run cannot start: ${missing}`);
console.log(`Seed ${SEED}`);
const options = ['--project', 'stress', '--reporter=verbose'];
process.exitCode = await runPackage('vitest', 'vitest', ['run', ...options, ...process.argv.slice(2)]);
