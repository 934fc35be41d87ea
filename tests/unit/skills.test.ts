import { appendFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { jobSchema } from '../../agent/contract/settings.ts';
import { estimateTokens } from '../../agent/support/text.ts';
import { skillText, writeSkill } from '../support/skills.ts';
import { scratchFolder, startSteward } from '../support/steward.ts';

const TANK = {
  'SKILL.md': skillText('tank', { runs: 'server', tier: 'read' }),
  'scripts/say.sh': 'cat references/note.md\r\ncat\r\n',
  'references/note.md': 'pH 7 ',
};

function zipOf(files) {
  const file = join(scratchFolder(), 'skill.zip');
  writeFileSync(file, zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)]))));
  return file;
}

test('a skill is unseen until it is enabled, and then its body and files load on demand', async () => {
  const { steward, call } = startSteward();
  const first = () => JSON.stringify(steward.conversations.firstRequest());
  steward.skills.add(
    zipOf(Object.fromEntries(Object.entries(TANK).map(([path, text]) => [`tank-main/${path}`, text]))),
  );
  expect(first()).not.toContain('fish');
  expect((await call('load_skill', { name: 'tank' })).result.summary).toContain('not enabled');
  expect(() => steward.skills.enable({ name: 'tank' })).toThrow(/confirm a tier/);
  steward.skills.enable({ name: ' Tank', tier: 'read' });
  expect(first()).toContain('Reports on the fish tank');
  expect(first()).not.toContain('Feed the fish');
  expect((await call('load_skill', { name: 'tank' })).result.views[0].text).toBe('Feed the fish first.');
  expect((await call('load_skill', { name: 'tank', file: '../../settings.json' })).status).toBe('failed');
  const args = { text: `it's $(id) "so"` };
  expect((await call('skill__tank', { script: 'say.sh', args })).result.views[0].text).toBe(
    `pH 7 ${JSON.stringify(args)}`,
  );
});

test("the user's tier counts, and an edit voids it with every grant", async () => {
  const { steward, call, answerAll, home } = startSteward();
  steward.skills.add(`${writeSkill(scratchFolder(), TANK)}/`);
  steward.skills.enable({ name: 'tank', tier: 'change' });
  const cards = answerAll({ type: 'decline' });
  expect((await call('skill__tank', { script: 'say.sh' })).status).toBe('declined');
  const grants = [{ tool: 'skill__tank' }];
  steward.settings.update({ grants });
  steward.jobs.save({ job: jobSchema.parse({ name: 'Tank', prompts: ['go'], cron: '0 7 * * *', grants }) });
  expect((await call('skill__tank', { script: 'say.sh' })).status).toBe('done');

  appendFileSync(join(home, 'skills/tank/references/note.md'), 'x');
  expect((await call('skill__tank', { script: 'say.sh' })).result.summary).toContain('has been edited');
  const settings = steward.settings.read();
  expect([settings.grants, settings.jobs[0].grants]).toEqual([[], []]);
  expect(steward.skills.listing(settings).skills.at(-1)).toMatchObject({ isOn: false, isEdited: true });
  expect(cards).toHaveLength(1);
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a byte order mark', (text) => `\uFEFF${text}`],
  ['trailing spaces', (text) => text.replaceAll('\n', '  \n')],
  [
    'stray spaces and capitals',
    (text) => `\n ${text}`.replace('name: tank', 'Name :  Tank').replace('description', ' description'),
  ],
])('a SKILL.md with %s reads like a clean one', (_, saved) => {
  const { steward } = startSteward();
  steward.skills.add(writeSkill(scratchFolder(), { 'SKILL.md': saved(TANK['SKILL.md']) }));
  expect(steward.skills.find('tank')).toMatchObject({
    name: 'tank',
    description: 'Reports on the fish tank.',
    declaredTier: 'read',
    runs: 'server',
    body: 'Feed the fish first.',
  });
});

test.each([
  ['leads out', { ...TANK, '../evil.sh': 'x' }],
  ['leads out', { ...TANK, '/etc/evil': 'x' }],
  ['leads out', { ...TANK, 'a\\..\\..\\evil': 'x' }],
  ['larger than', { ...TANK, 'big.txt': 'x'.repeat(6 * 1024 ** 2) }],
  ['more than 200 files', Object.fromEntries(Array.from({ length: 201 }, (_, at) => [`${at}`, '']))],
  ['no SKILL.md', { 'README.md': 'x' }],
  ['two lines of ---', { 'SKILL.md': 'Just text' }],
  ['not YAML', { 'SKILL.md': '---\nname: a\ndescription: b: c\n---\n' }],
  ['single hyphens', { 'SKILL.md': skillText('../up') }],
])('a zip is refused with the cause: %s', (cause, files) => {
  const { steward, home } = startSteward();
  expect(() => steward.skills.add(zipOf(files))).toThrow(cause);
  expect(readdirSync(home)).not.toContain('skills');
});

test('a malformed skill or one with a link leaves the others loaded, and many stay within the budget', async () => {
  const { steward, call, home } = startSteward();
  writeSkill(join(home, 'skills/bad'), { 'SKILL.md': 'nothing' });
  symlinkSync(
    join(home, 'settings.json'),
    join(writeSkill(join(home, 'skills/linked'), { 'SKILL.md': skillText('linked') }), 'loot'),
  );
  for (let at = 0; at < 30; at++)
    writeSkill(join(home, `skills/s${at}`), {
      'SKILL.md': skillText(`skill-${at}`).replace('tank.', 'tank '.repeat(150)),
    });
  expect((await call('reload_skills')).result.summary).toMatch(
    /^4 of 34 skills enabled\. bad cannot be loaded.*loot is a link/,
  );
  for (let at = 0; at < 30; at++) steward.skills.enable({ name: `skill-${at}` });
  expect(estimateTokens(JSON.stringify(steward.conversations.firstRequest()))).toBeLessThanOrEqual(1000);
});

test('the built-in skills name only tools that exist', () => {
  const { steward } = startSteward();
  const named = steward.skills
    .active(steward.settings.read())
    .flatMap(({ body }) => body.match(/(?<=`)[a-z]+(?:_[a-z]+)+(?=`)/g));
  expect(named.length).toBeGreaterThan(20);
  for (const name of named) expect(steward.toolbox.find(name).name).toBe(name);
});
