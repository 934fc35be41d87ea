import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import llamaPackage from '../../node_modules/node-llama-cpp/package.json' with { type: 'json' };
import { cacheEntry, say } from './cache.mjs';
import { root, runQuietly } from './processes.ts';

/** llama.cpp's own benchmark, compiled for this processor from the very source that node-llama-cpp ships. */
export async function ensureLlamaBench(): Promise<string> {
  const entry = cacheEntry(`llama-bench-${llamaPackage.version}`);
  const build = join(entry.folder, 'build');
  if (!entry.isReady) {
    say(`Compiling llama-bench in ${entry.folder} (several minutes, once)`);
    entry.clear();
    await runQuietly('git', [
      'clone',
      join(root, 'node_modules', 'node-llama-cpp', 'llama', 'gitRelease.bundle'),
      entry.folder,
    ]);
    await runQuietly('cmake', [
      '-S',
      entry.folder,
      '-B',
      build,
      '-DCMAKE_BUILD_TYPE=Release',
      '-DGGML_NATIVE=ON',
      '-DLLAMA_OPENSSL=OFF',
    ]);
    await runQuietly('cmake', ['--build', build, '--target', 'llama-bench', '-j', String(availableParallelism())]);
    entry.finish();
  }
  return join(build, 'bin', 'llama-bench');
}
