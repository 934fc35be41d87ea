// A stand-in for nextDash's MCP endpoint: plain JSON, a write token, and tools behind switches.
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import type { Json } from './listen.ts';
import { isObject, listen, parseJson, sendJson, sendText } from './listen.ts';
import { bookmarkTools } from './nextdash-bookmarks.ts';
import { containerTools, netTools } from './nextdash-containers.ts';
import { healthTools } from './nextdash-health.ts';
import type { State, Tool } from './nextdash-state.ts';
import { initialState, Refusal, time } from './nextdash-state.ts';
import { violation } from './schema.ts';

const TOOLS = [...bookmarkTools, ...healthTools, ...containerTools, ...netTools];
// 2025-11-25 is missing on purpose: nextDash answers it with a version stock clients refuse.
const VERSIONS = ['2026-07-28', '2025-06-18', '2025-03-26'];
const BODY_LIMIT = 1024 * 1024;

function originAllowed(headers: IncomingHttpHeaders) {
  if (headers.origin === undefined) return true;
  const split = (host: string) => /^(.*?)(?::(\d+))?$/.exec(host.trim().toLowerCase()).slice(1);
  const [name, port] = split(/^[a-z]+:\/\/([^/]*)/i.exec(headers.origin)?.[1] ?? '');
  const [own, ownPort] = split(String(headers['x-forwarded-host'] ?? headers.host).split(',')[0]);
  return name === own && (!port || !ownPort || port === ownPort);
}

function hostAllowed(host = '') {
  const name = host.replace(/:\d+$/, '').replace(/[[\]]/g, '');
  return isIP(name) > 0 || /^[^.]*$|\.(local|lan|home\.arpa|internal|ts\.net)$/i.test(name);
}

async function runTool(tool: Tool, args: Json, state: State, token: unknown): Promise<Json> {
  if (tool.token && state.writeToken && token !== state.writeToken) {
    if (tool.name === 'add_bookmark') return { error: 'Unauthorized' };
    return { error: 'This tool needs the write token. Send it in the X-NextDash-Token header.' };
  }
  const { properties, additionalProperties } = tool.inputSchema;
  const unknown = Object.keys(args).find((name) => !Object.hasOwn(properties, name));
  if (unknown && additionalProperties === false) return { error: `unknown argument "${unknown}"` };
  // Go's decoder reads null as "not given".
  const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  const error = violation(tool.inputSchema, given);
  if (error) return { error };
  try {
    return await tool.run(given, state);
  } catch (thrown) {
    if (thrown instanceof Refusal) return { error: thrown.message, ...thrown.details };
    throw thrown;
  }
}

/** The endpoint starts switched on, and every other switch off. */
export async function startNextDash(options: { writeToken?: string; switches?: Partial<State['switches']> } = {}) {
  const state = initialState();
  state.writeToken = options.writeToken;
  Object.assign(state.switches, options.switches);
  const calls: { name: string; arguments: Json }[] = [];
  const failure = (code: number, message: string) => ({ error: { code, message } });

  async function answer({ method, params }: Json, token: unknown): Promise<Json> {
    const offered = TOOLS.filter((tool) => state.switches[tool.needs]);
    switch (method) {
      case 'initialize': {
        const asked = params?.protocolVersion;
        const protocolVersion = VERSIONS.includes(asked) ? asked : VERSIONS[0];
        const serverInfo = { name: 'nextdash', title: 'nextDash', version: '1.0.0' };
        return { result: { protocolVersion, capabilities: { tools: {} }, serverInfo } };
      }
      case 'ping':
        return { result: {} };
      case 'tools/list':
        return { result: { tools: offered.map(({ needs, token, run, ...listed }) => listed) } };
      case 'tools/call': {
        const args = params?.arguments ?? {};
        if (typeof params?.name !== 'string' || !isObject(args)) {
          return failure(-32602, 'Could not read the tool call');
        }
        calls.push({ name: params.name, arguments: structuredClone(args) });
        const tool = offered.find(({ name }) => name === params.name);
        if (!tool) return failure(-32602, `Unknown tool: ${params.name}`);
        const structuredContent = await runTool(tool, args, state, token);
        const content = [{ type: 'text', text: JSON.stringify(structuredContent) }];
        const isError = 'error' in structuredContent || undefined;
        return { result: { content, structuredContent, isError } };
      }
      default:
        return failure(-32601, `Unknown method: ${method}`);
    }
  }

  const { url, close, requests } = await listen(async (req, res, body) => {
    if (state.writeToken && !hostAllowed(req.headers.host)) {
      return sendText(res, 421, 'Misdirected Request\n');
    }
    const { pathname, searchParams } = new URL(req.url ?? '/', 'http://localhost');
    const link = searchParams.get('url');
    if (pathname === '/add' && link) {
      // A plain GET that writes.
      state.inbox.push({ title: link, url: link, added: time(Date.now()) });
      return sendText(res, 200, '<!doctype html><title>Saved</title>', 'text/html');
    }
    if (pathname === '/') {
      return sendText(res, 200, '<!doctype html><title>nextDash</title>', 'text/html');
    }
    if (pathname !== '/mcp') return sendText(res, 404, '404 page not found\n');
    if (req.method === 'OPTIONS') return res.writeHead(204).end();
    if (!state.switches.mcpEnabled) return sendText(res, 404, '404 page not found\n');
    if (!originAllowed(req.headers)) return sendText(res, 403, 'Origin not allowed\n');
    if (req.method !== 'POST') return sendText(res, 405, 'Method not allowed\n');

    const reply = (id: unknown, rest: Json) => sendJson(res, 200, { jsonrpc: '2.0', id, ...rest });
    const message = Buffer.byteLength(body) > BODY_LIMIT ? undefined : parseJson(body);
    if (!isObject(message)) return reply(null, failure(-32700, 'Parse error'));
    if (message.jsonrpc !== '2.0') {
      return reply(message.id ?? null, failure(-32600, 'jsonrpc must be 2.0'));
    }
    if (message.id === undefined) return res.writeHead(202).end();
    reply(message.id, await answer(message, req.headers['x-nextdash-token']));
  });

  return { url, close, requests, calls, state };
}
