import { execFileSync, spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { condaProgram } from './conda.mjs';
import { freePort, runQuietly, stop, waitUntil } from './processes.ts';

export interface Ollama {
  url: string;
  /** Imports a GGUF file or a folder of safetensors, and returns the path of Ollama's own GGUF. */
  create(name: string, source: string): Promise<string>;
  stop(): Promise<void>;
}

/** A private Ollama on a free port that keeps everything under `folder`. */
export async function startOllama(folder: string): Promise<Ollama> {
  const program = condaProgram('ollama', 'ollama=*=cpu*');
  const host = `127.0.0.1:${await freePort()}`;
  const env = {
    ...process.env,
    HOME: folder,
    OLLAMA_HOST: host,
    OLLAMA_MODELS: join(folder, 'models'),
    OLLAMA_NO_CLOUD: '1',
  };
  const server = spawn(program, ['serve'], { env, stdio: 'ignore' });
  await waitUntil('Ollama', () => fetch(`http://${host}`));
  return {
    url: `http://${host}`,
    async create(name, source) {
      const modelfile = join(folder, 'Modelfile');
      writeFileSync(modelfile, `FROM ${source}\n`);
      await runQuietly(program, ['create', name, '-f', modelfile], { env });
      const described = execFileSync(program, ['show', name, '--modelfile'], { env, encoding: 'utf8' });
      const path = /^FROM (.+)$/m.exec(described)?.[1];
      if (!path) throw new Error(`Ollama did not say where it keeps ${name}.`);
      return path;
    },
    stop: () => stop(server),
  };
}
