// HSI's two-step changes: a preview gives a fingerprint, and a request has to quote it.
import { createHash } from 'node:crypto';
import { addPlace, assertNoOverlap, mask } from './hsi-admin.ts';
import type { State } from './hsi-state.ts';
import { find, newApp, newId, Queued, REASON, Refusal, tidy, toolsOf } from './hsi-state.ts';
import type { Json } from './listen.ts';
import { boolean, integer, object, oneOf, string, violation } from './schema.ts';

type Step = { kind: string; target: string; summary: string; destructive?: boolean } & Json;
/** `basis` is the state the plan rests on: when it changes, so does the fingerprint. */
type Plan = { steps: Step[]; basis: unknown; apply(): unknown };
type Planner = (op: string, input: Json, state: State) => Plan;

const APP_NAME = string({ pattern: '^[a-z0-9][a-z0-9._-]{0,63}$' });
const STORAGE_OPS =
  /^(format|u?mount|part\.(init|create|delete)|pv\.create|(vg|lv)\.(create|remove)|raid\.(create|stop|fail|remove|add)|import\.(assemble|activate)|volume\.expand|storage\.(reapply|accept))$/;
const SYSTEM_OPS = /^(system\.identity|network\.ipv4|tls\..+|backup\.((plan|repository)\.(save|remove)|restore))$/;
const DESTRUCTIVE_OPS = /^(format|pv\.create|raid\.(create|stop|fail|add))$|\.(init|delete|remove|restore)$/;

const unknownOp = (op: string) => new Refusal('BAD_REQUEST', `Unknown operation: ${op}`);
const list = (fields: Record<string, Json>) => ({ type: 'array', items: object(fields) });

function check(input: Json, fields: Record<string, Json>) {
  const error = violation(object(fields), input, 'input');
  if (error) throw new Refusal('BAD_REQUEST', error);
}

function assertFree(taken: boolean, name: string) {
  if (taken) throw new Refusal('CONFLICT', `${name} already exists`);
}

function compose(name: string, ...words: string[]): Step {
  const command = ['docker', 'compose', '-p', name, ...words];
  return { kind: 'command', target: name, summary: `Run compose ${words[0]} for ${name}`, command };
}

// Starting is left to a job, so the request is done before the app is up.
const bringUp = (name: string): Step => ({ ...compose(name, 'up', '-d'), background: true });

function writeCompose(name: string, yaml: string): Step {
  const diff = mask(yaml).trimEnd().replace(/^/gm, '+');
  return { kind: 'file', target: `${name}/compose.yaml`, summary: `Write the compose file of ${name}`, diff };
}

function planInstall(input: Json, state: State): Plan {
  check(input, {
    id: string(),
    'ports?': list({ container: integer(), host: integer(), 'domain?': string(), 'tls?': boolean() }),
    'env?': list({ key: string(), value: string() }),
    'volumes?': list({ target: string(), source: object({ kind: oneOf('place', 'newPlace', 'bind', 'named') }) }),
    'start?': boolean(),
  });
  const { id, name, env = [], volumes = [], start = true } = input;
  const { image } = find(state.catalog, 'id', id, 'Store app');
  assertFree(
    state.apps.some((app) => app.name === name),
    name,
  );
  const sources: Json[] = volumes.map(({ source }: Json) => source);
  for (const source of sources) {
    if (source.kind === 'place') find(state.places, 'id', source.placeId, 'Place');
    if (source.kind === 'named' || source.kind === 'newPlace') check(source, { name: string() });
    if (source.kind === 'bind' || source.kind === 'newPlace') check(source, { path: string() });
    if (source.kind === 'newPlace') assertNoOverlap(state, tidy(source.path));
  }
  const app = newApp(
    name,
    image,
    start ? 'running' : 'stopped',
    env.map(({ key, value }: Json) => `${key}=${value}`),
  );
  return {
    steps: [writeCompose(name, app.rawYaml), ...(start ? [bringUp(name)] : [])],
    basis: image,
    apply() {
      for (const source of sources) if (source.kind === 'newPlace') addPlace(state, source.name, tidy(source.path));
      state.apps.push(app);
    },
  };
}

function planSave(input: Json, state: State): Plan {
  check(input, { 'create?': boolean(), 'start?': boolean(), 'raw?': string(), 'data?': { type: 'object' } });
  const { name, create, start, raw, data } = input;
  if ((raw === undefined) === (data === undefined)) throw new Refusal('BAD_REQUEST', 'Give either raw or data');
  if (start && !create) throw new Refusal('BAD_REQUEST', 'start only goes with create');
  if (create)
    assertFree(
      state.apps.some((app) => app.name === name),
      name,
    );
  const app = create ? newApp(name, name, start ? 'running' : 'stopped') : find(state.apps, 'name', name, 'App');
  const rawYaml: string = raw ?? JSON.stringify(data, null, 2);
  return {
    steps: [writeCompose(name, rawYaml), ...(start ? [bringUp(name)] : [])],
    basis: app.rawYaml,
    apply() {
      Object.assign(app, { rawYaml, image: /image: *(\S+)/.exec(rawYaml)?.[1] ?? app.image });
      if (create) state.apps.push(app);
    },
  };
}

const planApp: Planner = (op, input, state) => {
  if (!/^app\.(apply|start|update|rollback|remove|save|install)$/.test(op)) throw unknownOp(op);
  check(input, { name: APP_NAME, 'deleteData?': boolean() });
  if (op === 'app.install') return planInstall(input, state);
  if (op === 'app.save') return planSave(input, state);
  const { name } = input;
  const app = find(state.apps, 'name', name, 'App');
  const basis = [app.rawYaml, app.status, app.revision];
  if (op === 'app.remove') {
    const steps = [{ ...compose(name, 'down'), destructive: true }];
    if (input.deleteData)
      steps.push({ kind: 'delete', target: name, summary: `Delete the data of ${name}`, destructive: true });
    return { steps, basis, apply: () => state.apps.splice(state.apps.indexOf(app), 1) };
  }
  const revision = app.revision + Number(op === 'app.update') - Number(op === 'app.rollback');
  if (revision < 1) throw new Refusal('PRECONDITION_FAILED', `${name} has no earlier version`);
  const steps = [...(op === 'app.update' ? [compose(name, 'pull')] : []), bringUp(name)];
  return { steps, basis, apply: () => Object.assign(app, { status: 'running', revision }) };
};

const planStorage: Planner = (op, input, state) => {
  const isStorage = STORAGE_OPS.test(op);
  if (!isStorage && !SYSTEM_OPS.test(op)) throw unknownOp(op);
  // Either scope lists the tool, but each operation needs its own.
  const scope = isStorage ? 'storage:write' : 'system:write';
  if (!state.scopes.includes(scope)) throw new Refusal('FORBIDDEN', `${op} needs the ${scope} scope`);
  const target = String(input.device ?? input.mountPoint ?? input.name ?? input.id ?? state.hostname);
  return {
    steps: [{ kind: 'command', target, summary: `Run ${op} on ${target}`, destructive: DESTRUCTIVE_OPS.test(op) }],
    basis: [state.disks, state.raids, state.applied],
    apply() {
      state.applied.push({ op, input });
      if (op === 'umount')
        state.disks = state.disks.filter((disk) => disk.device !== target && disk.mountPoint !== target);
      if (op === 'system.identity') state.hostname = input.hostname ?? state.hostname;
      if (op === 'backup.plan.remove') state.backups.plans = state.backups.plans.filter(({ id }) => id !== input.id);
    },
  };
};

const planAccount: Planner = (op, input, state) => {
  if (op === 'user.create') {
    check(input, { username: string({ minLength: 1 }), password: string({ minLength: 1 }), 'samba?': boolean() });
    const { username, samba = false } = input;
    assertFree(
      state.users.some((user) => user.username === username),
      username,
    );
    return {
      steps: [{ kind: 'account', target: username, summary: `Create the account ${username}` }],
      basis: null,
      apply: () => state.users.push({ id: newId(state, 'user'), username, isAdmin: false, samba }),
    };
  }
  if (op !== 'user.delete') throw unknownOp(op);
  const id = input.userId ?? input.id;
  const user = find(state.users, id ? 'id' : 'username', id ?? input.username, 'User');
  return {
    steps: [
      { kind: 'account', target: user.username, summary: `Delete the account ${user.username}`, destructive: true },
    ],
    basis: user,
    apply() {
      state.users.splice(state.users.indexOf(user), 1);
      state.permissions = state.permissions.filter(({ subjectId }) => subjectId !== user.id);
      for (const group of state.groups) group.members = group.members.filter((name) => name !== user.username);
    },
  };
};

const planShare: Planner = (op, input, state) => {
  if (!/^share\.(create|update|remove)$/.test(op)) throw unknownOp(op);
  check(input, { 'name?': string({ minLength: 1 }), 'readOnly?': boolean() });
  const plan = (verb: string, target: string, apply: Plan['apply']) => {
    const step = { kind: 'share', target, summary: `${verb} the share ${target}`, destructive: verb === 'Remove' };
    return { steps: [step], basis: state.shares, apply };
  };
  if (op === 'share.create') {
    const place = find(state.places, 'id', input.placeId, 'Place');
    const { name = place.name, readOnly = false } = input;
    assertFree(
      state.shares.some(({ placeId }) => placeId === place.id),
      `A share of ${place.name}`,
    );
    return plan('Create', name, () =>
      state.shares.push({ id: newId(state, 'share'), name, placeId: place.id, readOnly }),
    );
  }
  const share = find(state.shares, input.id ? 'id' : 'placeId', input.id ?? input.placeId, 'Share');
  if (op === 'share.remove')
    return plan('Remove', share.name, () => state.shares.splice(state.shares.indexOf(share), 1));
  const { name = share.name, readOnly = share.readOnly } = input;
  return plan('Update', share.name, () => Object.assign(share, { name, readOnly }));
};

function pair(subject: string, tool: ReturnType<typeof toolsOf>, planner: Planner) {
  // As in HSI, the schema gives away neither the operations nor their fields.
  const fields = { op: string(), input: { type: 'object' } };

  function plan({ op, input }: Json, state: State) {
    const made = planner(op, input, state);
    // Sorted, so that the order of a caller's keys does not matter.
    const text = JSON.stringify([op, input, made.steps, made.basis], (_, value) =>
      value?.constructor === Object
        ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
        : value,
    );
    return { ...made, fingerprint: createHash('sha256').update(text).digest('hex') };
  }

  function planAgain(args: Json, state: State) {
    const made = plan(args, state);
    if (made.fingerprint !== args.fingerprint)
      throw new Refusal('CONFLICT', 'The plan has changed; preview it again', 'ESTALE');
    return made;
  }

  return [
    tool(
      `preview_${subject}_change`,
      `Show the steps of this ${subject} change. Changes nothing.`,
      fields,
      (args, state) => {
        const { steps, fingerprint } = plan(args, state);
        return { steps, fingerprint };
      },
    ),
    tool(
      `request_${subject}_change`,
      `Ask for approval of a previewed ${subject} change.`,
      { ...fields, fingerprint: string(), ...REASON },
      (args, state) => {
        const { steps } = planAgain(args, state);
        const title = steps.map(({ summary }) => summary).join('; ');
        return new Queued(
          title,
          steps.some(({ destructive }) => destructive),
          () => {
            const { apply } = planAgain(args, state);
            const error = state.planFailure;
            if (error) {
              const results = steps.map((_, index) =>
                index === 0 ? { status: 'failed', error } : { status: 'not-run' },
              );
              return { ok: false, error, steps, results };
            }
            apply();
            const results = steps.map(({ background }) =>
              background ? { status: 'started', jobId: newId(state, 'job') } : { status: 'done' },
            );
            return { ok: true, steps, results };
          },
        );
      },
    ),
  ];
}

export const planTools = [
  ...pair('app', toolsOf('apps:write', 'admin'), planApp),
  ...pair('storage', toolsOf(['storage:write', 'system:write'], 'storage'), planStorage),
  ...pair('account', toolsOf('users:write', 'userManager'), planAccount),
  ...pair('share', toolsOf('users:write', 'admin'), planShare),
];
