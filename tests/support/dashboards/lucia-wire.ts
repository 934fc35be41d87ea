// Lucia's errors, route table, strict request bodies and event streams.
import type { ServerResponse } from 'node:http';
import type { Json } from './listen.ts';
import { isObject, parseJson } from './listen.ts';
import type { State } from './lucia-state.ts';
import { violation } from './schema.ts';

export class Refusal extends Error {
  status: number;
  code: string;
  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function refuse(status: number, code: string, message: string): never {
  throw new Refusal(status, code, message);
}

export type Call = { state: State; body: string; query: URLSearchParams; res: ServerResponse };
/** Keyed by "METHOD /path/{part}". A result goes out as JSON with 200, and no result as 204. */
export type Routes = Record<string, (call: Call, ...parts: string[]) => unknown>;

export function match(routes: Routes, method: string, path: string) {
  for (const [pattern, run] of Object.entries(routes)) {
    const found = new RegExp(`^${pattern.replace(/\{\w+\}/g, '([^/]+)')}/?$`).exec(`${method} ${path}`);
    if (found) return (call: Call) => run(call, ...found.slice(1));
  }
}

/** Null is allowed, but a required field must still be present. */
export const nullable = (schema: Json): Json => ({ ...schema, nullable: true });
export const list = (items: Json): Json => ({ type: 'array', items });
export const dictionary = (values: Json): Json => ({ type: 'object', values });

// JSON.parse keeps the last of two equal keys, so the text itself has to be scanned.
function hasDuplicateKey(text: string) {
  const open: Set<string>[] = [];
  for (const [token, quoted, colon] of text.matchAll(/("(?:[^"\\]|\\.)*")(\s*:)?|[{}]/g)) {
    if (token === '{') open.push(new Set());
    else if (token === '}') open.pop();
    else if (quoted && colon) {
      const key = JSON.parse(quoted);
      if (open.at(-1)?.has(key)) return true;
      open.at(-1)?.add(key);
    }
  }
  return false;
}

function fits(schema: Json, value: unknown): boolean {
  if (value === null) return schema.nullable === true;
  if (schema.type === 'array') return Array.isArray(value) && value.every((item) => fits(schema.items, item));
  if (schema.type !== 'object') return violation(schema, value) === undefined;
  if (!isObject(value)) return false;
  if (schema.values) return Object.values(value).every((item) => fits(schema.values, item));
  const required: string[] = schema.required ?? [];
  return (
    required.every((name) => Object.hasOwn(value, name)) &&
    Object.entries(value).every(
      ([name, item]) =>
        Object.hasOwn(schema.properties, name) &&
        ((item === null && !required.includes(name)) || fits(schema.properties[name], item)),
    )
  );
}

const invalidBody = () => refuse(400, 'invalid_body', 'The request body is not valid.');

/** For stack and catalog bodies: exact names, no unknown key and no repeated one. */
export function strict(text: string, schema: Json): Json {
  const value = parseJson(text);
  return isObject(value) && !hasDuplicateKey(text) && fits(schema, value) ? value : invalidBody();
}

/** For every other body: unknown keys pass, and null reads as "not given". */
export function lenient(text: string, schema: Json): Json {
  const value = parseJson(text);
  if (!isObject(value)) return invalidBody();
  const given = Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null));
  return violation(schema, given) ? invalidBody() : given;
}

export function openEvents(res: ServerResponse, headers = {}) {
  res.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache', ...headers });
}

export const event = (chunk: Json) => `data: ${JSON.stringify(chunk)}\n\n`;
export const DONE = 'data: [DONE]\n\n';
