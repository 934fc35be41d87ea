// A stand-in for Lucia's REST API: one exact origin, two kinds of key, and no approval or redaction.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { makeAuthority } from './authority.ts';
import { listen, parseJson, sendJson, sendText } from './listen.ts';
import { assistantRoutes } from './lucia-assistant.ts';
import { hostRoutes } from './lucia-host.ts';
import { stackRoutes } from './lucia-stacks.ts';
import { hex, initialState } from './lucia-state.ts';
import type { Routes } from './lucia-wire.ts';
import { DONE, event, lenient, list, match, openEvents, Refusal, refuse } from './lucia-wire.ts';
import { boolean, object, string } from './schema.ts';

const inferenceRoutes: Routes = {
  'GET /models': ({ state }) => ({
    object: 'list',
    data: state.models.map((id) => ({ id, object: 'model', created: 0, owned_by: 'lucia' })),
  }),
  'POST /chat/completions': ({ state, body, res }) => {
    const schema = object({ model: string(), messages: list(object({ role: string() })), 'stream?': boolean() });
    const { model, stream } = lenient(body, schema);
    if (!state.models.includes(model)) refuse(404, 'model_not_found', `No model is named "${model}".`);
    const head = { id: `chatcmpl-${hex(16)}`, created: Math.floor(Date.now() / 1000), model };
    if (!stream) {
      const message = { role: 'assistant', content: state.reply.join('') };
      return { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason: 'stop' }] };
    }
    const send = (delta: object, finish_reason: string | null = null) =>
      res.write(event({ ...head, object: 'chat.completion.chunk', choices: [{ index: 0, delta, finish_reason }] }));
    openEvents(res);
    send({ role: 'assistant', content: '' });
    for (const content of state.reply) send({ content });
    send({}, 'stop');
    res.end(DONE);
  },
};

/** A change shows as applied in the `applyAfterPolls`th read of its app, alone or in the list. */
export async function startLucia({ applyAfterPolls = 2, tls = true } = {}) {
  const state = initialState(applyAfterPolls);
  const authority = makeAuthority();
  const ownerKey = hex(64);
  const inferenceKey = `lucia_inf_${hex(40)}`;
  /** `body` is parsed when it is JSON, the text when it is not, and undefined when empty. */
  const requests: { method: string; path: string; body: unknown }[] = [];
  const areas: Record<string, Routes> = {
    '/api/host': { ...hostRoutes, ...stackRoutes },
    '/api/assistant': assistantRoutes(),
    '/v1': inferenceRoutes,
  };

  function authorize(header: string | undefined, key: string | undefined, area: string) {
    if (header === undefined) refuse(401, 'authentication_required', 'Sign in or send an API key.');
    if (key === ownerKey || (key === inferenceKey && area === '/v1')) return;
    if (key === inferenceKey) refuse(403, 'access_denied', 'This needs the Owner role.');
    if (key?.split('.').length === 3) refuse(401, 'invalid_token', 'The access token is not valid.');
    refuse(401, 'invalid_api_key', 'The API key is not valid.');
  }

  function answer(req: IncomingMessage, res: ServerResponse, body: string): unknown {
    // Even localhost is refused, though the certificate covers it.
    if (`${'encrypted' in req.socket ? 'https' : 'http'}://${req.headers.host}` !== server.url) {
      refuse(400, 'invalid_origin', 'Use the address that Lucia was set up with.');
    }
    const { pathname, searchParams: query } = new URL(req.url ?? '/', server.url);
    const key = /^Bearer +(\S+)$/i.exec(req.headers.authorization ?? '')?.[1];
    switch (`${req.method} ${pathname}`) {
      case 'GET /health/live':
        return { status: 'ok' };
      // Always 200, so the status alone says nothing about a key.
      case 'GET /api/auth/session': {
        const isOwner = key === ownerKey;
        const name = isOwner ? 'owner API key' : null;
        const rights = { isOwner, canAccess: isOwner, csrfToken: null };
        return { enabled: true, authenticated: isOwner, username: name, displayName: name, ...rights };
      }
      case 'GET /auth/login':
        return res.writeHead(302, { location: '/application/o/authorize/' }).end();
    }
    for (const [area, routes] of Object.entries(areas)) {
      const run = pathname.startsWith(`${area}/`) && match(routes, req.method ?? '', pathname.slice(area.length));
      if (!run) continue;
      authorize(req.headers.authorization, key, area);
      return run({ state, body, query, res });
    }
    if (req.method !== 'GET' || /^\/(api|v1|openapi)(\/|$)/.test(pathname)) refuse(404, 'not_found', 'Not found.');
    sendText(res, 200, '<!doctype html><title>Lucia</title>', 'text/html');
  }

  const server = await listen(
    (req, res, body) => {
      requests.push({ method: req.method ?? '', path: req.url ?? '', body: parseJson(body) ?? (body || undefined) });
      try {
        const result = answer(req, res, body);
        if (res.headersSent) return;
        if (result === undefined) res.writeHead(204).end();
        else sendJson(res, 200, result);
      } catch (thrown) {
        if (!(thrown instanceof Refusal)) throw thrown;
        const type = req.url?.startsWith('/v1/') ? 'invalid_request_error' : undefined;
        sendJson(res, thrown.status, { error: { code: thrown.code, message: thrown.message, type } });
      }
    },
    tls ? authority.issue() : undefined,
  );

  return {
    url: server.url,
    ownerKey,
    inferenceKey,
    authority: authority.pem,
    secrets: state.secrets,
    requests,
    state,
    /** The next change or backup that a node gets to ends as Failed, with this message. */
    failNextApply(message: string) {
      state.failures.push(message);
    },
    close: server.close,
  };
}
