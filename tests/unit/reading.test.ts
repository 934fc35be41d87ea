import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { IntentIndex } from '../../agent/models/guided/reading/intent-index.ts';
import { FAMILIES } from '../../agent/tools/families.ts';
import { knownApps, readAll, shorthand } from '../support/reading.ts';

const index = new IntentIndex(FAMILIES.flatMap(({ tools }) => tools));
const apps = knownApps(
  'jellyfin vaultwarden homeassistant pihole immich nextcloud sonarr radarr gitea grafana paperless'.split(' '),
);
const cases = readFileSync(new URL('reading-cases.txt', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line && !line.startsWith('#'))
  .map((line) => line.split(' => '));

const offered = (wish) =>
  wish.type === 'menu'
    ? [...wish.choices.map(({ call }) => shorthand(call)), ...(wish.mayBeTalk ? ['talk'] : [])]
    : [wish.call ? shorthand(wish.call) : wish.type];

test.each(cases)('%s', (messages, expected) => {
  const { wishes, fixes } = readAll(messages.split(' >> '), index, apps);
  const read = [...wishes.map((wish) => offered(wish).join(' or ')), ...(fixes === 'never' ? ['no fixes'] : [])];
  if (expected.startsWith('? ')) expect(wishes.flatMap(offered)).toContain(expected.slice(2));
  else expect(read.join('; ')).toBe(expected);
});
