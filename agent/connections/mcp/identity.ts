import manifest from '../../../package.json' with { type: 'json' };

/** How Steward introduces itself, as a client and as a server. */
export const STEWARD = { name: 'steward', title: 'Steward', version: manifest.version };
