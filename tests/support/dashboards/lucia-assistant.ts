// Lucia's own assistant, scripted: "restart <app>" asks for approval, "ask" asks a question, all else gets a fixed reply.
import type { ServerResponse } from 'node:http';
import type { Json } from './listen.ts';
import { change } from './lucia-apply.ts';
import type { State } from './lucia-state.ts';
import { hex, time } from './lucia-state.ts';
import type { Routes } from './lucia-wire.ts';
import { DONE, event, lenient, openEvents, refuse } from './lucia-wire.ts';
import { boolean, object, oneOf, string, strings } from './schema.ts';

type Session = {
  id: string;
  messages: Json[];
  chunks: Json[];
  readers: Set<ServerResponse>;
  waiting?: { path: string; settle(given: Json): void };
};

const CHAT = object({
  sessionId: string({ pattern: '^[0-9a-f]{32}$' }),
  messageId: string(),
  text: string({ minLength: 1, maxLength: 32_768 }),
  mode: oneOf('plan', 'execute'),
  'model?': string(),
  'route?': string(),
});
const JOB = object({
  name: string({ minLength: 1, maxLength: 80 }),
  prompts: strings({ minItems: 1, maxItems: 10, items: string({ maxLength: 32_768 }) }),
  cron: string({ pattern: '^\\S+( \\S+){4}$' }),
  timeZone: string(),
  'model?': string(),
  'enabled?': boolean(),
});
const TOOLS = [
  { name: 'ask_owner', tier: 'read', description: 'Asks the owner a question.' },
  { name: 'app_action', tier: 'change', description: 'Starts, stops or restarts an app.' },
  { name: 'run_command', tier: 'destructive', description: 'Runs a command on a node as root.' },
];
const SKILLS = [
  'app-troubleshooting',
  'container-image-updates',
  'crowdsec-response',
  'custom-app-authoring',
  'os-security-patching',
  'platform-image-updates',
  'skill-authoring',
];

const notFound = () => refuse(404, 'not_found', 'Not found.');

function emit(session: Session, ...chunks: Json[]) {
  session.chunks.push(...chunks);
  for (const res of session.readers) res.write(chunks.map(event).join(''));
}

function end(session: Session, ...chunks: Json[]) {
  emit(session, ...chunks);
  session.waiting = undefined;
  for (const res of session.readers) res.end(DONE);
  session.readers.clear();
}

function follow(session: Session, res: ServerResponse) {
  openEvents(res, { 'x-vercel-ai-ui-message-stream': 'v1' });
  // One keep-alive at once, so that a short test meets one too.
  const keepAlive = () => res.writableEnded || res.write(': keep-alive\n\n');
  keepAlive();
  res.write(session.chunks.map(event).join(''));
  const timer = setInterval(keepAlive, 15_000).unref();
  session.readers.add(res);
  res.on('close', () => {
    clearInterval(timer);
    session.readers.delete(res);
  });
}

function turn(state: State, session: Session, { text, mode }: Json, autoTools: string[]) {
  const toolCallId = hex(16);
  const finish = (...chunks: Json[]) => {
    const id = hex(16);
    const deltas = state.reply.map((delta) => ({ type: 'text-delta', id, delta }));
    session.messages.push({ id, role: 'assistant', parts: [{ type: 'text', text: state.reply.join('') }] });
    end(session, ...chunks, { type: 'text-start', id }, ...deltas, { type: 'text-end', id }, { type: 'finish' });
  };
  const use = (toolName: string, input: Json) =>
    emit(session, { type: 'tool-input-available', toolCallId, toolName, input });
  const output = (output: Json) => finish({ type: 'tool-output-available', toolCallId, output });
  const deny = () => finish({ type: 'tool-output-denied', toolCallId });
  emit(session, { type: 'start', messageId: hex(16) });

  if (text === 'ask') {
    use('ask_owner', { question: 'Which app?', choices: state.stacks.slice(0, 8).map(({ name }) => name) });
    session.waiting = {
      path: `answers/${toolCallId}`,
      settle: ({ answer }) => output(answer ? { answer } : { declined: true }),
    };
    return;
  }
  const app = /^restart (\S+)$/.exec(text)?.[1];
  if (!app) return finish();
  use('app_action', { app, action: 'restart' });
  if (mode === 'plan') return deny();
  const approvalId = hex(16);
  const isAutomatic = autoTools.includes('app_action') || undefined;
  const settle = ({ approved, reason }: Json) => {
    emit(session, { type: 'tool-approval-response', approvalId, approved, reason });
    if (!approved) return deny();
    const stack = state.stacks.find(({ name }) => name === app);
    if (stack) output({ revision: change(state, stack).revision });
    else finish({ type: 'tool-output-error', toolCallId, errorText: `No app is named "${app}".` });
  };
  emit(session, { type: 'tool-approval-request', approvalId, toolCallId, reason: `Restarts ${app}.`, isAutomatic });
  if (isAutomatic) settle({ approved: true });
  else session.waiting = { path: `approvals/${approvalId}`, settle };
}

export function assistantRoutes(): Routes {
  const sessions = new Map<string, Session>();
  const jobs = new Map<string, { job: Json; runs: Json[] }>();
  const settings = { autoTools: [] as string[], hosts: [] as string[] };
  const sessionWithId = (id: string) => sessions.get(id) ?? notFound();
  const jobWithId = (id: string) => jobs.get(id) ?? notFound();
  const open = (id: string) => {
    const session: Session = sessions.get(id) ?? { id, messages: [], chunks: [], readers: new Set() };
    sessions.set(id, session);
    return session;
  };
  const settle = (id: string, path: string, given: Json) => {
    const { waiting } = sessionWithId(id);
    if (waiting?.path === path) waiting.settle(given);
    else notFound();
  };

  return {
    'POST /chat': ({ state, body, res }) => {
      const given = lenient(body, CHAT);
      const session = open(given.sessionId);
      if (session.waiting) refuse(409, 'run_active', 'This chat is still running.');
      session.chunks = [];
      session.messages.push({ id: given.messageId, role: 'user', parts: [{ type: 'text', text: given.text }] });
      follow(session, res);
      turn(state, session, given, settings.autoTools);
    },
    'GET /sessions': () => ({
      sessions: [...sessions.values()].map(({ id, waiting }) => ({ id, running: !!waiting })),
    }),
    'GET /sessions/{id}': (_, id) => ({ id, messages: sessionWithId(id).messages }),
    'GET /sessions/{id}/stream': ({ res }, id) => {
      const session = sessions.get(id);
      if (session?.waiting) follow(session, res);
    },
    'POST /sessions/{id}/stop': (_, id) => end(sessionWithId(id), { type: 'abort' }),
    'POST /sessions/{id}/approvals/{approvalId}': ({ body }, id, approvalId) => {
      const schema = object({ approved: boolean(), 'reason?': string({ maxLength: 500 }), 'always?': boolean() });
      settle(id, `approvals/${approvalId}`, lenient(body, schema));
    },
    'POST /sessions/{id}/answers/{toolCallId}': ({ body }, id, toolCallId) => {
      const given = lenient(body, object({ 'answer?': string(), 'secret?': string(), 'declined?': boolean() }));
      if ([given.answer, given.secret, given.declined].filter(Boolean).length !== 1) {
        refuse(400, 'invalid_body', 'Send one of answer, secret and declined.');
      }
      settle(id, `answers/${toolCallId}`, given);
    },
    'GET /settings': () => ({ ...settings, tools: TOOLS }),
    'PUT /settings': ({ body }) => {
      const { autoTools, hosts } = lenient(body, object({ autoTools: strings(), hosts: strings() }));
      return Object.assign(settings, { autoTools, hosts });
    },
    'GET /models': ({ state }) => ({ models: state.models.map((name) => ({ id: `local:${name}`, name })) }),
    'GET /jobs': () => ({ jobs: [...jobs.values()].map(({ job }) => job) }),
    'POST /jobs': ({ body }) => {
      const job = { ...lenient(body, JOB), id: hex(32) };
      if (jobs.size >= 50) refuse(409, 'too_many_jobs', 'Lucia keeps at most 50 jobs.');
      jobs.set(job.id, { job, runs: [] });
      return job;
    },
    'GET /jobs/{id}': (_, id) => jobWithId(id).job,
    'PUT /jobs/{id}': ({ body }, id) => Object.assign(jobWithId(id), { job: { ...lenient(body, JOB), id } }).job,
    'DELETE /jobs/{id}': (_, id) => {
      if (!jobs.delete(id)) notFound();
    },
    'POST /jobs/{id}/run': (_, id) => {
      const { runs } = jobWithId(id);
      const outcome = { started: time(), finished: time(), status: 'succeeded', error: null };
      runs.unshift({ id: hex(32), sessionId: open(hex(32)).id, trigger: 'manual', ...outcome });
      runs.splice(50);
      return runs[0];
    },
    'GET /jobs/{id}/runs': (_, id) => ({ runs: jobWithId(id).runs }),
    'GET /skills': () => ({ skills: SKILLS.map((name) => ({ name, builtIn: true, enabled: true })) }),
    'GET /github': () => ({ signedIn: false }),
    'GET /push': () => ({ devices: [] }),
  };
}
