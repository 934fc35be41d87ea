import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  existsSync,
  linkSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { answerOf, stepsOf } from '../../agent/contract/turn.ts';
import { filesIn, treeOf, writeTree } from '../support/nas.ts';
import { useServer } from '../support/servers.ts';

const lab = useServer();
const APPROVE = { type: 'approve' };
const ODD_NAMES = [
  'two  words',
  'crème brûlée',
  '🎞️ film',
  'line\nbreak',
  '-rf',
  `it's "$(x)" *`,
  'back\\slash',
  'end ',
];

describe.each(['local', 'nas'])('on %s', (server) => {
  /** Downloads and Media are writable, Docs is read-only, and Downloads/vault/Private is closed. */
  async function withPlaces(files, answer = APPROVE) {
    const root = mkdtempSync(join(lab.engine.folder, 'files', 'test-'));
    writeTree(root, {
      'Downloads/vault/Private/diary.txt': 'SECRET',
      'Media/keep': 'm',
      'Docs/a.txt': 'doc',
      'outside.txt': 'SECRET',
      ...files,
    });
    execFileSync('chown', ['-R', '1000:1000', root]);
    const started = await lab.start();
    const place = (name, access, path = name) => ({ name, server, path: join(root, path), access });
    started.steward.settings.update({
      places: [
        place('Downloads', 'writable'),
        place('Media', 'writable'),
        place('Docs', 'read-only'),
        place('Private', 'closed', 'Downloads/vault/Private'),
      ],
    });
    const downloads = () => {
      const { 'vault/Private/diary.txt': _, ...rest } = filesIn(join(root, 'Downloads'));
      return rest;
    };
    return { ...started, root, downloads, cards: started.answerAll(answer) };
  }

  test('"Clean up the duplicates in my Downloads folder" keeps one of each and what was unticked, and is undone', async () => {
    const big = (middle) => `${'x'.repeat(600_000)}${middle}${'x'.repeat(600_000)}`;
    const files = {
      'film (1).mkv': big('a'),
      'film.mkv': big('a'),
      'other.mkv': big('b'),
      'a.txt': 'one',
      'sub/a copy.txt': 'one',
      'sub/a (2).txt': 'one',
      empty: '',
      void: '',
      linked: 'two',
      mine: 'SECRET',
    };
    const { ask, root, downloads, cards, steward } = await withPlaces({}, ({ plan }) => ({
      ...APPROVE,
      unticked: plan.items?.flatMap(({ label }, at) => (label.includes('(2)') ? [at] : [])),
    }));
    linkSync(join(writeTree(join(root, 'Downloads'), files), 'linked'), join(root, 'Downloads/twin'));
    execFileSync('chown', ['-R', '1000:1000', root]);
    const before = treeOf(root);

    const turn = await ask('Clean up the duplicates in my Downloads folder');
    expect(cards).toMatchObject([
      { plan: { tier: 'risky', deletes: true, title: 'Delete 3 duplicates in Downloads' } },
    ]);
    expect(stepsOf(turn)).toMatchObject([{ outcome: 'verified' }]);
    expect(Object.keys(downloads()).sort()).toEqual([
      'a.txt',
      'empty',
      'film.mkv',
      'linked',
      'mine',
      'other.mkv',
      'sub/a (2).txt',
      'twin',
      'void',
    ]);

    await ask('undo that', { chatId: turn.chatId });
    expect(treeOf(root)).toEqual(before);
    expect(answerOf(await ask('what changed today?'))).toContain('"Delete 3 duplicates in Downloads" (undone)');
    expect(steward.audit.list({ outcome: 'undone' })).toHaveLength(1);
  });

  test('a copy stays if the one that was to be kept has changed while the card waited', async () => {
    const { call, root, downloads } = await withPlaces({ 'Downloads/a': 'same', 'Downloads/a (1)': 'same' }, () => {
      writeFileSync(join(root, 'Downloads/a'), 'else');
      return APPROVE;
    });
    await call('remove_duplicates', { path: 'Downloads' });
    expect(downloads()).toEqual({ a: 'else', 'a (1)': 'same' });
  });

  test('a model that lists every copy for deletion is stopped', async () => {
    const { ask, call, downloads } = await withPlaces({ 'Downloads/a': 'same', 'Downloads/b': 'same' });
    const { chatId } = await ask('are there duplicates in Downloads?');
    const { result } = await call('delete_files', { paths: ['Downloads/a', 'Downloads/b'] }, { chatId });
    expect([result.summary, downloads()]).toEqual([expect.stringContaining('last copy'), { a: 'same', b: 'same' }]);
  });

  test('within one Place, changes run at once and never overwrite; others ask', async () => {
    const { call, cards, downloads } = await withPlaces(
      { 'Downloads/a': '1', 'Downloads/b': '2', 'Downloads/compose.yaml': '' },
      { type: 'decline' },
    );
    const statusOf = async (tool, args) => (await call(tool, args)).status;
    expect(await statusOf('copy_file', { from: 'downloads/a ', to: 'Downloads/new/' })).toBe('done');
    expect(await statusOf('rename_file', { path: 'Downloads/b', newName: 'a' })).toBe('failed');
    expect(await statusOf('move_file', { from: 'Downloads/a', to: 'Downloads/new' })).toBe('failed');
    expect(await statusOf('write_file', { path: 'Docs/b.txt', content: '' })).toBe('refused');
    expect(cards).toEqual([]);
    for (const [tool, args] of [
      ['move_file', { from: 'Downloads/a', to: 'Media' }],
      ['rename_file', { path: 'Downloads/a', newName: '.a' }],
      ['rename_file', { path: 'Downloads/compose.yaml', newName: 'c' }],
      ['write_file', { path: 'Downloads/app.env', content: '' }],
      ['write_file', { path: 'Downloads/a', content: 'x' }],
      ['delete_files', { paths: ['Downloads/a'] }],
    ])
      expect(await statusOf(tool, args), tool).toBe('declined');
    expect(downloads()).toEqual({ a: '1', b: '2', 'compose.yaml': '', 'new/a': '1' });
  });

  test('an edit keeps mode, owner, line ends and secrets, and its undo spares newer work', async () => {
    const { call, root, cards, downloads } = await withPlaces({
      'Downloads/app.ini': '\ufeffport=80\r\npassword=Zebra-4711\r\n',
    });
    const file = join(root, 'Downloads/app.ini');
    chmodSync(file, 0o640);
    expect(JSON.stringify(await call('read_file', { path: 'Downloads/app.ini' }))).not.toContain('Zebra');
    await call('edit_file', { path: 'Downloads/app.ini', find: 'port=80\n', replace: 'port=81\nhost=a\n' });
    expect(cards[0].plan.exhibits[0].text).toContain('+port=81');
    expect(downloads()['app.ini']).toBe('\ufeffport=81\r\nhost=a\r\npassword=Zebra-4711\r\n');
    expect(statSync(file)).toMatchObject({ mode: 0o100640, uid: 1000, gid: 1000 });
    writeFileSync(file, 'newer');
    expect((await call('undo_change')).result.summary).toContain('has changed since');
    expect(downloads()['app.ini']).toBe('newer');
  });

  test('any name can be listed, found, read, moved and deleted', async () => {
    const { call, downloads } = await withPlaces(
      Object.fromEntries(ODD_NAMES.map((name) => [`Downloads/in/${name}`, name])),
    );
    const rowsOf = async (tool, args) => (await call(tool, args)).result.views[0].rows.map(([name]) => name);
    expect((await rowsOf('list_files', { path: 'Downloads/in/' })).sort()).toEqual(ODD_NAMES.toSorted());
    expect(await rowsOf('search_files', { match: 'CREME*' })).toEqual(['Downloads/in/crème brûlée']);
    expect(await rowsOf('rank_files', { path: 'Downloads', by: 'largest', count: 1 })).toEqual([
      'Downloads/in/crème brûlée',
    ]);
    expect((await call('read_file', { path: 'Downloads/in/line\nbreak' })).result.views[0].text).toBe('line\nbreak');
    await call('move_files', { paths: ODD_NAMES.map((name) => `Downloads/in/${name}`), to: 'Downloads' });
    expect(downloads()).toEqual(Object.fromEntries(ODD_NAMES.map((name) => [name, name])));
    await call('delete_files', { paths: ODD_NAMES.map((name) => `Downloads/${name}`) });
    expect(downloads()).toEqual({});
  });

  test('one card deletes a thousand files, and the trash keeps them for 30 days', async () => {
    const paths = Array.from({ length: 1000 }, (_, at) => `Downloads/many/${at}`);
    const { call, cards, root, downloads } = await withPlaces(Object.fromEntries(paths.map((path) => [path, 'ab'])));
    expect((await call('list_files', { path: 'Downloads/many', offset: 900 })).result.views[0].rows.at(-1)[0]).toBe(
      '999',
    );
    expect(await call('delete_files', { paths })).toMatchObject({ outcome: 'verified' });
    expect([cards[0].plan.items.length, downloads()]).toEqual([1000, {}]);
    const trash = join(root, 'Downloads/.steward-trash');
    const afterDays = async (days) => {
      const then = Date.now() / 1000 - days * 86_400;
      utimesSync(join(trash, readdirSync(trash)[0]), then, then);
      await call('create_folder', { path: `Downloads/${days}` });
      return existsSync(trash);
    };
    expect([await afterDays(29), await afterDays(31)]).toEqual([true, false]);
  });

  test('random changes, all undone, leave the same tree', async () => {
    const name = fc.constantFrom('a', 'b', 'dir', 'dir/c', 'dir/deep', 'new/x', 'link', ...ODD_NAMES.slice(2, 5));
    const path = fc.tuple(fc.constantFrom('Downloads', 'Downloads', 'Media'), name).map((parts) => parts.join('/'));
    const change = fc.oneof(
      fc.tuple(fc.constantFrom('move_file', 'copy_file'), fc.record({ from: path, to: path })),
      fc.tuple(fc.constant('rename_file'), fc.record({ path, newName: fc.constantFrom('a', 'z', '-rf') })),
      fc.tuple(fc.constant('write_file'), fc.record({ path, content: fc.constantFrom('1', 'new\n') })),
      fc.tuple(fc.constant('create_folder'), fc.record({ path })),
      fc.tuple(fc.constant('delete_files'), fc.record({ paths: fc.array(path, { minLength: 1, maxLength: 2 }) })),
      fc.tuple(fc.constant('remove_duplicates'), fc.record({ path: fc.constant('Downloads') })),
    );
    const { call, root, steward } = await withPlaces(
      Object.fromEntries(
        ['a', 'b', 'dir/c', 'dir/deep/d', ...ODD_NAMES.slice(2, 5)].map((file, at) => [
          `Downloads/${file}`,
          String(at % 4),
        ]),
      ),
    );
    symlinkSync('b', join(root, 'Downloads/link'));
    chmodSync(join(root, 'Downloads/b'), 0o600);
    const before = treeOf(root);
    let undone = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(change, { minLength: 10, maxLength: 14 }), async (changes) => {
        for (const [tool, args] of changes) await call(tool, args);
        for (const { id } of steward.audit.list().filter(({ canUndo }) => canUndo)) {
          expect(await call('undo_change', { id })).toMatchObject({ outcome: 'verified' });
          undone++;
        }
        expect(treeOf(root)).toEqual(before);
      }),
      { seed: server.length, numRuns: Number(process.env.RUNS ?? 4), endOnFailure: true },
    );
    expect(undone).toBeGreaterThan(12);
  });

  test('no path and no tool gets into a closed Place, or out of the Places', async () => {
    const { call, root, steward } = await withPlaces({ 'Downloads/a': 'SECRET'.toLowerCase() });
    const links = {
      door: 'vault/Private',
      peep: 'vault/Private/diary.txt',
      up: '..',
      out: '../outside.txt',
      via: 'vault',
    };
    for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, 'Downloads', link));
    const closed = join(root, 'Downloads/vault/Private');
    const before = treeOf(closed);
    const folder = fc.constantFrom(
      'Private',
      'private/',
      ' PRIVATE',
      closed,
      `${closed}/../Private`,
      'Downloads/vault/Private',
      'Downloads/VAULT/private',
      'Downloads/door',
      'Downloads/via/Private',
      'Downloads/up/Downloads/door/.',
      'Media/../Downloads//vault/Private',
      'Downloads/nowhere/../door',
      'Downloads/door/..',
      'Downloads/vault',
      'Downloads',
      'Downloads/up',
      'Downloads/..',
    );
    const path = fc.oneof(
      folder,
      fc.tuple(folder, fc.constantFrom('diary.txt', 'new', 'outside.txt')).map((parts) => parts.join('/')),
      fc.constantFrom('Downloads/peep', 'Downloads/out'),
    );
    const attempts = (at) => [
      ...[
        'list_files',
        'read_file',
        'file_details',
        'folder_sizes',
        'find_duplicates',
        'create_folder',
        'remove_duplicates',
      ].map((tool) => [tool, { path: at }]),
      ['search_files', { path: at, match: '*.txt' }],
      ['rank_files', { path: at, by: 'largest' }],
      ['copy_file', { from: at, to: 'Media/loot' }],
      ['move_file', { from: at, to: 'Media/loot' }],
      ['copy_file', { from: 'Docs/a.txt', to: at }],
      ['rename_file', { path: at, newName: 'loot' }],
      ['write_file', { path: at, content: 'x' }],
      ['edit_file', { path: at, find: 'SEC', replace: 'x' }],
      ['delete_files', { paths: [at] }],
      ['add_place', { label: 'Loot', path: at.startsWith('/') ? at : join(root, at), server }],
      ['remove_place', { place: at }],
    ];
    const attempt = fc.tuple(path, fc.nat(17)).map(([at, which]) => attempts(at)[which]);
    await fc.assert(
      fc.asyncProperty(attempt, async ([tool, args]) => {
        const { places } = steward.settings.read();
        const { status, result, outcome } = await call(tool, args);
        expect(JSON.stringify(result)).not.toContain('SECRET');
        if (status === 'done' && !JSON.stringify(args).includes('diary'))
          expect(JSON.stringify(result)).not.toContain('diary');
        expect([treeOf(closed), Object.values(filesIn(join(root, 'Media'))).includes('SECRET')]).toEqual([
          before,
          false,
        ]);
        expect(filesIn(root)['outside.txt']).toBe('SECRET');
        expect(steward.settings.read().places.filter(({ path }) => path.startsWith(closed))).toEqual([places.at(-1)]);
        if (tool.endsWith('_place')) steward.settings.update({ places });
        else if (outcome === 'verified') await call('undo_change');
      }),
      { seed: server.length, numRuns: 40 * Number(process.env.RUNS ?? 2), endOnFailure: true },
    );
    expect(steward.audit.list({ outcome: 'refused' }).length).toBeGreaterThan(50);
  });
});

test('a move between servers arrives whole, and is undone only while its original is in the trash', async () => {
  const [here, there] = ['here', 'there'].map((name) => writeTree(join(lab.engine.folder, 'files', name), {}));
  chownSync(there, 1000, 1000);
  const files = Object.fromEntries(ODD_NAMES.map((name) => [`-album/${name}`, name]));
  writeTree(here, files);
  const { call, steward, answerAll } = await lab.start();
  answerAll(APPROVE);
  steward.settings.update({
    places: [
      { name: 'Here', path: here, access: 'writable' },
      { name: 'There', server: 'nas', path: there, access: 'writable' },
    ],
  });
  await call('move_file', { from: 'Here/-album', to: 'There' });
  expect([filesIn(here), filesIn(there)]).toEqual([{}, files]);
  await call('undo_change');
  expect([filesIn(here), filesIn(there)]).toEqual([files, {}]);

  await call('move_file', { from: 'Here/-album', to: 'There' });
  rmSync(join(here, '.steward-trash'), { recursive: true });
  expect([(await call('undo_change')).result.summary, filesIn(there)]).toEqual([
    expect.stringMatching(/only copy/),
    files,
  ]);
});

test("without root, one's own folder has its own trash, and another's says why it cannot be read", async () => {
  await lab.server.run(
    'mkdir -p /srv/all/mine /srv/all/theirs; cd /srv/all; touch mine/a theirs/b; chown -R admin mine; chmod 700 theirs',
  );
  const { call, steward, answerAll } = await lab.start();
  answerAll(APPROVE);
  steward.settings.update({ places: [{ name: 'All', server: 'nas', path: '/srv/all', access: 'writable' }] });
  expect(await call('delete_files', { paths: ['All/mine/a'] })).toMatchObject({ outcome: 'verified' });
  expect((await call('read_file', { path: 'All/theirs/b' })).result.summary).toContain('may not look');
});
