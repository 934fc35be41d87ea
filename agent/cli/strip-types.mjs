// Node refuses to strip types under node_modules, which is where npm installs Steward. Imported first, this strips them.
import { createHash } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { getCompileCacheDir, registerHooks, stripTypeScriptTypes } from 'node:module';
import { join } from 'node:path';

/**
 * Stripping takes most of a start, so its result is kept beside Node's compiled code.
 * @param {string} source
 */
function stripped(source) {
  const folder = getCompileCacheDir();
  if (!folder) return stripTypeScriptTypes(source);
  const kept = join(folder, `${createHash('sha256').update(source).digest('hex')}.js`);
  try {
    return readFileSync(kept, 'utf8');
  } catch {
    const code = stripTypeScriptTypes(source);
    try {
      // By renaming, so that another command line never reads half of it.
      writeFileSync(`${kept}.${process.pid}`, code);
      renameSync(`${kept}.${process.pid}`, kept);
    } catch {
      // A full disk only makes the next start as slow as this one.
    }
    return code;
  }
}

registerHooks({
  load: (url, context, next) =>
    url.endsWith('.ts')
      ? { format: 'module', source: stripped(readFileSync(new URL(url), 'utf8')), shortCircuit: true }
      : next(url, context),
});
