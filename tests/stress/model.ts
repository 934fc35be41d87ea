import { onTestFinished } from 'vitest';
import { startScriptedServer } from '../support/scripted-server.ts';

/** The scripted server, with each reply made from its request. `round` counts the replies to the latest question. */
export async function startModel(replyTo) {
  const server = await startScriptedServer();
  onTestFinished(server.stop);
  server.replies.shift = () => {
    const request = server.requests.at(-1);
    const { messages = [] } = request;
    const asked = messages.findLastIndex(({ role }) => role === 'user');
    const round = messages.slice(asked).filter(({ role }) => role === 'assistant').length;
    return replyTo({ request, round, question: JSON.stringify(messages[asked]?.content ?? '') });
  };
  const settings = {
    providers: [{ id: 'lab', name: 'Lab', baseUrl: server.url }],
    model: { provider: 'lab', id: 'scripted' },
    models: [{ provider: 'lab', id: 'scripted', kind: 'tool-calling', contextWindow: 200_000 }],
  };
  return Object.assign(server, { settings });
}
