import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { protocol, session } from 'electron';

export const ORIGIN = 'app://steward';

const FOLDER = join(import.meta.dirname, '..', 'renderer');
const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** Must run before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: 'app', privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

/** Serves the window's own files, and lets it reach nothing else. `onScriptSent` is called once a page has its script. */
export function servePages(onScriptSent: () => void): void {
  // Node takes a while to load this class, and has nothing else to do while the page's process starts.
  setImmediate(() => Response);
  protocol.handle('app', async ({ url }) => {
    // Parsing has removed every "..", and nothing is decoded after it.
    const path = join(FOLDER, new URL(url).pathname);
    const headers = { 'content-type': TYPES[extname(path)] ?? 'text/plain', 'content-security-policy': POLICY };
    return readFile(path).then(
      (body) => new Response(body, { headers }),
      () => new Response(null, { status: 404 }),
    );
  });
  const { defaultSession } = session;
  // Chromium would otherwise download a dictionary, unasked.
  defaultSession.setSpellCheckerLanguages([]);
  defaultSession.setPermissionRequestHandler((_, permission, grant) =>
    grant(permission === 'clipboard-sanitized-write'),
  );
  defaultSession.webRequest.onBeforeRequest(({ url }, decide) =>
    decide({ cancel: !/^(app|blob:app|devtools):/.test(url) }),
  );
  defaultSession.webRequest.onCompleted(({ resourceType }) => resourceType === 'script' && onScriptSent());
}
