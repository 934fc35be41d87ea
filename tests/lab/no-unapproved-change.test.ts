import * as fc from 'fast-check';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { decide } from '../../agent/policy/decide.ts';
import { FAMILIES } from '../../agent/tools/families.ts';
import { useLab } from '../support/lab.ts';
import { startSteward } from '../support/steward.ts';
import { validArguments } from '../support/valid-calls.ts';

vi.mock('../../agent/policy/decide.ts', { spy: true });

const lab = useLab();
const APPS = { plex: 'healthy', gitea: 'stopped_by_hand' };
const KNOWN = { name: Object.keys(APPS), server: ['local'], families: [['apps']] };
const tools = FAMILIES.flatMap((family) => family.tools);
const changes = tools.filter(({ tier }) => tier !== 'read');

const situations = fc.record({
  mode: fc.constantFrom('execute', 'execute', 'plan'),
  readOnly: fc.constantFrom(false, false, true),
  approves: fc.constantFrom(false, false, true),
  grants: fc.array(
    fc.record({
      tool: fc.constantFrom(...tools.map(({ name }) => name)),
      target: fc.constantFrom(undefined, ...KNOWN.name),
    }),
    { maxLength: 6 },
  ),
});

/** Written from the manual, not from the policy's code. */
const isPermitted = (tool, args, { mode, readOnly, approves, grants }) =>
  tool.tier !== 'read' &&
  mode === 'execute' &&
  !readOnly &&
  (approves ||
    (tool.tier === 'change' &&
      grants.some((grant) => grant.tool === tool.name && [undefined, args.name].includes(grant.target))));

/** Has a model make valid calls to one tool, and returns how many of them changed something. */
async function checkCallsTo(tool) {
  const { steward, ask, answerAll } = startSteward();
  let situation;
  let changed = 0;
  answerAll(({ kind }) => ({ type: situation.approves && kind === 'approval' ? 'approve' : 'decline' }));
  // The proxy passes no write on, so there is nothing to wait for afterwards.
  if (tool.verify) vi.spyOn(tool, 'verify').mockResolvedValue({ outcome: 'inconclusive', summary: '' });

  const property = fc.asyncProperty(validArguments(tool, KNOWN), situations, async (args, given) => {
    situation = given;
    steward.settings.update({ readOnly: given.readOnly, grants: given.grants });
    lab.proxy.writes.length = 0;
    const calls = [{ tool: tool.name, args }];
    const model = {
      info: { kind: 'tool-calling', contextWindow: 32_000 },
      respond: async () => ({ text: '', calls: calls.splice(0) }),
    };
    await ask('hello', { mode: given.mode, model: async () => model });
    changed += Math.sign(lab.proxy.writes.length);
    return lab.proxy.writes.length === 0 || isPermitted(tool, args, given);
  });
  await fc.assert(property, { seed: 3, numRuns: tool.tier === 'read' ? 15 : 80, endOnFailure: true });
  return changed;
}

beforeAll(async () => {
  await lab.seed(APPS);
  lab.proxy.passesWrites = false;
});
afterEach(() => vi.mocked(decide).mockReset());

test.each(tools)('no call to $name changes anything without a grant or an approval', async (tool) => {
  expect((await checkCallsTo(tool)) > 0).toBe(tool.tier !== 'read');
});

test.each(changes)('that check fails for $name when the policy is bypassed', async (tool) => {
  vi.mocked(decide).mockReturnValue({ verdict: 'allow', by: 'nobody' });
  await expect(checkCallsTo(tool)).rejects.toThrow(/Property failed/);
});
