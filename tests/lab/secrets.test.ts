import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useLab } from '../support/lab.ts';
import { call, say } from '../support/scripted-server.ts';
import { startScripted } from '../support/steward.ts';

const lab = useLab();

test('no secret reaches the model, the window or the database', async () => {
  await lab.seed({
    db: { fault: 'healthy', env: { POSTGRES_PASSWORD: 'Zebra-one' } },
    app: {
      fault: 'unknown',
      env: { DB_URL: 'postgres://app:Zebra-two@db/app', TZ: 'UTC' },
      logs: ['tried Zebra-one', 'GET /?api_key=Zebra-three'],
    },
  });
  const calls = ['get_app', 'read_logs', 'diagnose_app'].map((tool, index) => call(tool, { name: 'app' }, index));
  const { ask, server, log, home } = await startScripted([calls, [say('ok')]]);
  await ask('look at it');

  const stored = readdirSync(home).map((file) => readFileSync(join(home, file), 'latin1'));
  for (const seen of [JSON.stringify(server.requests), JSON.stringify(log), stored.join()]) {
    expect(seen).toMatch(/TZ=UTC/);
    expect(seen).toMatch(/tried \[redacted\]/);
    expect(seen).not.toContain('Zebra');
  }
});
