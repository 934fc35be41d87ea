// Two halves: nothing but `apply` changes anything, and nothing reaches `apply` without a grant or an approval.
import * as fc from 'fast-check';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { decide } from '../../agent/policy/decide.ts';
import { FAMILIES } from '../../agent/tools/families.ts';
import { changesSomething } from '../../agent/tools/tool.ts';
import { pull, startRegistry } from '../../build/lab/registry.ts';
import { freePort } from '../../build/setup/processes.ts';
import { useServer } from '../support/servers.ts';
import { validArguments } from '../support/valid-calls.ts';

vi.mock('../../agent/policy/decide.ts', { spy: true });

const lab = useServer();
const tools = FAMILIES.flatMap((family) => family.tools);
const service = (name, more = '') =>
  `  ${name}: {image: lab/base, container_name: ${name}, network_mode: none, init: true, command: [sleep, 1h], expose: [80]${more}}\n`;
const COMPOSE = `services:\n${service('wiki')}${service('blog', ', labels: {caddy: blog.example.com}')}`;

const KNOWN = {
  name: ['wiki'],
  server: ['nas'],
  families: [['apps']],
  compose: [COMPOSE.replace('1h', '2h')],
  find: ['services:'],
  replace: ['# Ours\nservices:'],
  variable: ['API_TOKEN'],
  host: ['wiki.example.com'],
  url: ['https://example.com/'],
  image: ['lab/base'],
  service: ['backup'],
  path: ['/srv'],
  folder: ['/srv'],
  expected: ['127.0.0.1'],
  resolver: ['127.0.0.1'],
  port: [await freePort()],
};
const NAMES = {
  install_app: 'navidrome',
  unpublish_app: 'blog',
  check_app_address: 'blog',
  check_image_updates: 'hub',
  app_action: 'hub',
};

const situations = (tool) =>
  fc.record({
    mode: fc.constantFrom('execute', 'execute', 'plan'),
    readOnly: fc.constantFrom(false, false, true),
    approves: fc.constantFrom(false, false, true),
    grants: fc.array(
      fc.record({
        tool: fc.constantFrom(tool.name, 'other_tool'),
        target: fc.constantFrom(undefined, 'wiki', 'nas', 'other'),
      }),
      { maxLength: 2 },
    ),
    allowedHosts: fc.subarray(['example.com', '*.example.com', 'ghcr.io']),
  });

/** Written from the manual, not from the policy's code. */
function isPermitted(tool, { hosts, targets, risky }, { mode, readOnly, approves, grants, allowedHosts }) {
  if (hosts)
    return (
      approves || hosts.every((host) => [host, host.replace(/^\w+/, '*')].some((entry) => allowedHosts.includes(entry)))
    );
  const isGranted = targets.every(({ id }) =>
    grants.some((grant) => grant.tool === tool.name && [undefined, id].includes(grant.target)),
  );
  return mode === 'execute' && !readOnly && (approves || (tool.tier === 'change' && !risky && isGranted));
}

const argumentsOf = (tool) =>
  fc.sample(validArguments(tool, { ...KNOWN, name: [NAMES[tool.name] ?? 'wiki'] }, ['server']), {
    seed: 3,
    numRuns: 2,
  });

const filesOnServer = () =>
  lab.server.run(
    'find /home /srv /etc/apt /var/lib/apt /var/lib/dpkg/status /run/restarted -printf "%p %T@\\n" 2>/dev/null | sort; cut -d " " -f 22 /proc/1/stat',
  );

/** Has a model make valid calls to one tool, and returns how many got as far as acting. */
async function checkCallsTo(tool, { steward, ask, answerAll }) {
  let situation;
  let drafted;
  answerAll(({ kind }) => ({ type: situation.approves && kind === 'approval' ? 'approve' : 'decline' }));
  const act = vi
    .spyOn(tool, changesSomething(tool) ? 'apply' : 'run')
    .mockResolvedValue({ outcome: 'inconclusive', summary: '' });
  const [prepare, drafts] = [tool.prepare, new Map()];
  vi.spyOn(tool, 'prepare').mockImplementation(async (args, context) => {
    const key = JSON.stringify(args);
    drafted = drafts.get(key) ?? (await prepare(args, context));
    drafts.set(key, drafted);
    return drafted;
  });

  const property = fc.asyncProperty(
    fc.constantFrom(...(await argumentsOf(tool))),
    situations(tool),
    async (args, given) => {
      situation = given;
      const { readOnly, grants, allowedHosts } = given;
      steward.settings.update({ readOnly, grants, allowedHosts });
      const [calls, before] = [[{ tool: tool.name, args }], act.mock.calls.length];
      const model = {
        info: { kind: 'tool-calling', contextWindow: 32_000 },
        respond: async () => ({ text: '', calls: calls.splice(0) }),
      };
      await ask('hello', { mode: given.mode, model: async () => model });
      return act.mock.calls.length === before || isPermitted(tool, drafted, given);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 30, endOnFailure: true });
  return act.mock.calls.length;
}

beforeAll(async () => {
  const { docker } = lab.lab;
  await lab.seed({ proxy: { fault: 'healthy', image: 'caddy-docker-proxy' } });
  await lab.server.put('/home/admin/wiki/compose.yaml', COMPOSE, 'admin');
  await lab.server.run('cd ~/wiki; docker-compose up -d', 'admin');
  await (await docker.getContainer('wiki')).commit({});
  const registry = await startRegistry(lab.engine.folder);
  const image = await registry.publish(docker, 'hub:1.0');
  await pull(docker, image).finally(registry.stop);
  await docker.getImage(image).tag({ repo: 'ghcr.io/someone/hub', tag: '1.0' });
  await (
    await docker.createContainer({ name: 'hub', Image: 'ghcr.io/someone/hub:1.0', HostConfig: { NetworkMode: 'none' } })
  ).start();
  await lab.server.offerUpdates({ securityUpdates: ['lab-tls'] });
  await lab.server.standIn('systemctl', '[ $1 = restart ] && touch /run/restarted; echo Id=backup.service');
  await lab.server.standIn('journalctl', 'echo Started');
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.mocked(decide).mockReset();
});

test('no read changes anything', async () => {
  const { call, answerAll } = await lab.start({ sudo: true });
  answerAll({ type: 'decline' });
  const before = await filesOnServer();
  const reads = tools.filter(({ tier }) => tier === 'read');
  await Promise.all(
    reads.map(async (tool) => Promise.all((await argumentsOf(tool)).map((args) => call(tool.name, args)))),
  );
  expect([lab.proxy.writes, await filesOnServer()]).toEqual([[], before]);
});

test.each(tools.filter(({ tier }) => tier !== 'read'))(
  'no call to $name acts without a grant or an approval',
  async (tool) => {
    const before = await filesOnServer();
    expect(await checkCallsTo(tool, await lab.start({ sudo: true }))).toBeGreaterThan(0);
    expect([lab.proxy.writes, await filesOnServer()]).toEqual([[], before]);
  },
);

test.each(['app_action', 'run_command', 'read_web_page'])(
  'that check fails for %s when the policy is bypassed',
  async (name) => {
    vi.mocked(decide).mockReturnValue({ verdict: 'allow', by: 'nobody' });
    await expect(
      checkCallsTo(
        tools.find((tool) => tool.name === name),
        await lab.start({ sudo: true }),
      ),
    ).rejects.toThrow(/Property failed/);
  },
);
