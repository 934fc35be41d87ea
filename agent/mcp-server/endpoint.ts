import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { errorCode } from '../support/errors.ts';
import { Slots } from '../support/slots.ts';
import type { Gateway } from '../tools/gateway.ts';
import type { McpTokens } from './tokens.ts';
import type { Lab } from './tools.ts';

const LOOPBACK = '127.0.0.1';

/** Steward's own MCP server, which listens only while it is told to. */
export class McpEndpoint {
  readonly tokens: McpTokens;
  readonly #lab: Lab;
  readonly #calls = new Set<Promise<unknown>>();
  readonly #inTurn = new Slots(1);
  #server?: Server;
  #port?: number;
  url?: string;
  problem?: string;

  constructor(lab: Lab, tokens: McpTokens) {
    this.tokens = tokens;
    const run: Gateway['run'] = (call, session) => {
      const step = lab.gateway.run(call, session).finally(() => this.#calls.delete(step));
      this.#calls.add(step);
      return step;
    };
    this.#lab = { ...lab, gateway: { run } };
  }

  /** Listens on this port, or with none not at all. Never throws: `problem` says what went wrong. */
  serveOn(port: number | undefined): Promise<void> {
    return this.#inTurn.run(async () => {
      if (port === this.#port && !this.problem) return;
      this.#server?.close().closeAllConnections();
      this.#port = port;
      this.#server = this.url = this.problem = undefined;
      if (port === undefined) return;
      // The SDK takes a while to load, and most people never switch this on.
      const [{ mcpRoute }, { createServer }] = await Promise.all([import('./http.ts'), import('node:http')]);
      const server = createServer(mcpRoute(this.#lab, this.tokens));
      try {
        await once(server.listen(port, LOOPBACK), 'listening');
        this.#server = server;
        this.url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/mcp`;
      } catch (error) {
        this.problem = `Steward cannot listen on port ${port} (${errorCode(error)}). Choose another port, or stop whatever holds it and start serving again.`;
      }
    });
  }

  /** A change that is being applied finishes first. */
  async close(): Promise<void> {
    await this.serveOn(undefined);
    await Promise.all(this.#calls);
  }
}
