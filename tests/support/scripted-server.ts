import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** Serves `handle` on a free loopback port. */
export async function serveHttp(handle) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export const say = (content) => ({ content });
export const call = (name, args, index = 0) => ({
  tool_calls: [{ index, id: `call${index}`, function: { name, arguments: JSON.stringify(args) } }],
});

/**
 * An OpenAI-compatible server that plays `replies` in order. A reply is an HTTP status, or a list of
 * deltas; a promise among them holds the stream until it resolves, and "drop" cuts the connection.
 */
export async function startScriptedServer() {
  const script = { replies: [], requests: [], keys: [], hits: 0, promptTokens: 500 };
  const server = await serveHttp(async (request, response) => {
    script.hits++;
    script.keys.push(request.headers.authorization);
    const sendJson = (status, body) =>
      response
        .writeHead(status, { 'content-type': 'application/json', 'retry-after-ms': '1' })
        .end(JSON.stringify(body));
    if (request.url === '/v1/models') return sendJson(200, { data: [{ id: 'scripted' }] });
    if (request.url !== '/v1/chat/completions') return sendJson(404, {});

    script.requests.push(await json(request).catch(() => ({})));
    const reply = script.replies.shift() ?? 400;
    if (typeof reply === 'number') return sendJson(reply, { error: { message: 'Scripted failure' } });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (chunk) => new Promise((sent) => response.write(`data: ${JSON.stringify(chunk)}\n\n`, sent));
    for (const part of reply) {
      const delta = await part;
      if (delta === 'drop') return response.end();
      if (delta) await send({ choices: [{ delta }] });
    }
    await send({ choices: [{ delta: {}, finish_reason: 'stop' }] });
    await send({ choices: [], usage: { prompt_tokens: script.promptTokens, completion_tokens: 20 } });
    response.end('data: [DONE]\n\n');
  });
  return Object.assign(script, server);
}
