import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { llamaCppProgram } from '../../build/setup/model.ts';
import { freePort, stop, waitUntil } from '../../build/setup/processes.ts';

export async function startLlamaServer(model, ...args) {
  const port = await freePort();
  const threads = Math.min(availableParallelism(), 8);
  const options = [
    '-m',
    model,
    '--host',
    '127.0.0.1',
    '--port',
    port,
    '-t',
    threads,
    '-c',
    4096,
    '-np',
    1,
    '--jinja',
    ...args,
  ];
  const server = spawn(llamaCppProgram('llama-server'), options.map(String), { stdio: 'ignore' });
  const url = `http://127.0.0.1:${port}`;
  await waitUntil('llama-server', async () => (await fetch(`${url}/health`)).ok);
  return { url, stop: () => stop(server) };
}
