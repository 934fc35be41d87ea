import { expect, test } from 'vitest';
import { findingsOf } from '../../agent/tools/apps/diagnosis/diagnose.ts';
import { logText } from '../../agent/tools/apps/log-lines.ts';

const app = { name: 'app', image: 'app:1', site: { server: { name: 'nas' } } };

function causeOf(line, condition = 'down') {
  const now = new Date().toISOString();
  const container = {
    Path: '/init',
    State: {
      Status: condition === 'up' ? 'running' : 'exited',
      ExitCode: 1,
      Error: '',
      StartedAt: now,
      FinishedAt: now,
    },
    Config: { Env: [] },
    HostConfig: {},
    NetworkSettings: {},
  };
  const evidence = {
    app,
    container,
    condition,
    exitCode: 1,
    lastWords: [line],
    mounts: [],
    neighbours: [],
    dependencies: [],
  };
  return findingsOf(evidence)[0];
}

// The lab's apps are all busybox. These are the words of other runtimes for the same faults.
test.each([
  ['Error: listen EADDRINUSE: address already in use :::3000', 'port_taken', 'port 3000'],
  ['listen tcp 0.0.0.0:53: bind: address already in use', 'port_taken', 'port 53'],
  [
    "System.UnauthorizedAccessException: Access to the path '/config/log' is denied.",
    'permission_denied',
    '/config/log',
  ],
  ["PermissionError: [Errno 13] Permission denied: '/data/db'", 'permission_denied', '/data/db'],
  ['sqlite3.OperationalError: database or disk is full', 'disk_full', 'full'],
  ['java.lang.OutOfMemoryError: Java heap space', 'out_of_memory', 'memory'],
  ["KeyError: 'SECRET_KEY'", 'missing_variable', 'SECRET_KEY'],
  ['exec /init: exec format error', 'wrong_architecture', 'architecture'],
  ["Error: ENOENT: no such file or directory, open '/photos/.marker'", 'missing_mount', '/photos/.marker'],
  ['panic: index out of range', 'unknown', 'none of the known causes'],
])('%s', (line, cause, words) => {
  expect(causeOf(line)).toMatchObject({ cause, summary: expect.stringContaining(words) });
});

test.each(['user guest: permission denied', 'GET /x: no such file or directory', 'upstream connection refused'])(
  'a running app that logs %j is healthy',
  (line) => expect(causeOf(line, 'up').cause).toBe('healthy'),
);

test('repeats are folded, whole crash loops too', () => {
  const lines = [1, 2, 3].flatMap((second) => [`10:00:0${second} starting`, `10:00:0${second} crashed`]);
  expect(logText([...lines, 'done'].map((text) => ({ text })))).toBe(
    '10:00:03 starting (×3)\n10:00:03 crashed (×3)\ndone',
  );
});
