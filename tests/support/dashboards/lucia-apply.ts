// The node's side of desired state: a change is recorded at once, and applied some reads later.
import type { Stack, State } from './lucia-state.ts';
import { containersOf, hasReport, lastSeen, recordBackup, servicesOf, time } from './lucia-state.ts';

export const nodeNamed = (state: State, hostname: string) => state.nodes.find((node) => node.hostname === hostname);

function reports(state: State, stack: Stack) {
  const node = nodeNamed(state, stack.node);
  return node !== undefined && hasReport(node);
}

function apply(state: State, stack: Stack) {
  const { move, restore } = stack;
  Object.assign(stack, { polls: undefined, move: null, restore: null });
  const failure = state.failures.shift();
  if (failure !== undefined) {
    Object.assign(stack.status, { state: 'Failed', appliedRevision: stack.revision, message: failure });
    return;
  }
  if (move) stack.node = stack.manifest.placement.node = move.to;
  if (restore) state.leftovers.push({ node: stack.node, folder: `.replaced-${stack.name}-${Date.now()}` });
  const report = (name: string, services: Stack['status']['services'], message: string | null = null) => {
    stack.status = { state: name, appliedRevision: stack.revision, message, services };
  };
  if (stack.desired === 'Stopped') return report('Stopped', servicesOf(stack.compose, 'exited'));
  if (!stack.crash) return report('Running', servicesOf(stack.compose));
  const services = servicesOf(stack.compose, 'restarting').map((service) => ({ ...service, exitCode: 1 }));
  report('Degraded', services, stack.crash);
}

/** Counts one read of the app's state. */
export function poll(state: State, stack: Stack) {
  if (stack.polls === undefined || !reports(state, stack)) return;
  const polls = ++stack.polls;
  if (polls >= state.applyAfterPolls) apply(state, stack);
  else if (stack.move) stack.status.state = polls === 1 ? 'Sending' : 'Receiving';
  else if (stack.restore) stack.status.state = 'Restoring';
  // The first read still shows the old state, so only appliedRevision tells that it is not done.
  else if (polls > 1) stack.status.state = 'Applying';
}

export function pollBackup(state: State, stack: Stack) {
  const { backup } = stack;
  if (backup.polls === undefined || !reports(state, stack) || ++backup.polls < state.applyAfterPolls) return;
  backup.polls = undefined;
  const message = state.failures.shift();
  if (message === undefined) return recordBackup(stack);
  backup.last = { ...backupRun(stack), state: 'Failed', finishedAt: time(), message };
}

export function backupRun({ name, backup }: Stack) {
  const rest = { finishedAt: null, snapshot: null, added: null, total: null, message: null };
  return { id: `${name}-${backup.snapshots.length + 1}`, state: 'Running', startedAt: time(), ...rest };
}

export function view(state: State, stack: Stack) {
  const { name, desired, revision, updatedAt, updatedBy, manifest, move, restore, updates } = stack;
  const node = nodeNamed(state, stack.node);
  const fresh = reports(state, stack);
  const app = state.catalog.find(({ id }) => id === manifest.template?.id);
  return structuredClone({
    name,
    node: stack.node,
    nodeId: node?.nodeId ?? null,
    placement: manifest.placement,
    desired,
    revision,
    updatedAt,
    updatedBy,
    reportedAt: node ? lastSeen(node) : null,
    // A node has nothing to report about an app that it has not heard of yet.
    status: fresh && !(revision === 1 && stack.polls === 0) ? stack.status : null,
    containers: fresh ? containersOf(stack) : [],
    move,
    restore,
    appAddress: manifest.address ?? null,
    template: app ? { ...manifest.template, latest: app.version, name: app.name } : null,
    updates,
  });
}

/** Records a new revision, and answers as things stand before the node has seen it. */
export function change(state: State, stack: Stack, fields: Partial<Stack> = {}) {
  Object.assign(stack, fields, {
    revision: stack.revision + 1,
    updatedAt: time(),
    updatedBy: 'owner API key',
    polls: 0,
  });
  const answer = view(state, stack);
  if (state.applyAfterPolls <= 0) poll(state, stack);
  return answer;
}
