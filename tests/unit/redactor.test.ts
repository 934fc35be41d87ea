import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../agent/policy/redactor.ts';

test.each([
  'connecting to postgres://app:hunter2222@db/app',
  'DB_PASSWORD=hunter2222',
  '{"api_key": "hunter2222"}',
  'password: hunter2222',
  'GET /api?apikey=hunter2222&page=2',
  'Authorization: Bearer hunter2222',
  'run --token hunter2222 --verbose',
  '-----BEGIN RSA PRIVATE KEY-----\nhunter2222\n-----END RSA PRIVATE KEY-----',
])('hides the secret in %j', (text) => {
  expect(new Redactor().text(text)).toMatch(/^(?!.*hunter2222).*\[redacted\]/s);
});

test.each(['password authentication failed for user "app"', 'http://db:5432/app', 'sh: SECRET_KEY: parameter not set'])(
  'leaves %j as it is',
  (text) => expect(new Redactor().text(text)).toBe(text),
);

test('a variable that points to a secret is not one', () => {
  const variables = { DB_PASSWORD_FILE: '/run/secrets/db', TZ: 'Europe/Oslo' };
  expect(new Redactor().environment(variables, [])).toEqual(variables);
});

test('a secret from the environment is hidden wherever it turns up, encoded too', () => {
  const secret = fc.string({ minLength: 4, maxLength: 20 }).map((text) => `Zq${text}7`);
  fc.assert(
    fc.property(
      secret,
      fc.constantFrom((text) => text, encodeURIComponent),
      (value, spell) => {
        const redactor = new Redactor();
        redactor.environment({ ADMIN_TOKEN: value }, []);
        expect(redactor.deep({ lines: [`got ${spell(value)} instead`] })).toEqual({
          lines: ['got [redacted] instead'],
        });
      },
    ),
    { seed: 1 },
  );
});
