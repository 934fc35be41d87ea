import { once } from 'node:events';
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';

export const toolCalled = (name, more = {}) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: { type: 'object' },
  ...more,
});

/** The official SDK's server with tools that a test can change, listed three to a page. `guard` may answer a request itself. */
export async function startMcpServer(tools, { answer = async () => 'done', guard = async () => false } = {}) {
  const calls = [];
  const handle = toNodeHandler(
    createMcpHandler(() => {
      const server = new Server({ name: 'test', version: '1' }, { capabilities: { tools: {} } });
      server.setRequestHandler('tools/list', ({ params }) => {
        const from = Number(params?.cursor ?? 0);
        return {
          tools: tools.slice(from, from + 3),
          nextCursor: from + 3 < tools.length ? String(from + 3) : undefined,
        };
      });
      server.setRequestHandler('tools/call', async ({ params }, context) => {
        calls.push(params.name);
        return { content: [{ type: 'text', text: await answer(params, context) }] };
      });
      return server;
    }),
  );
  const http = createServer(async (request, response) => (await guard(request, response)) || handle(request, response));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const close = () => http.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${http.address().port}/mcp`, tools, calls, close };
}
