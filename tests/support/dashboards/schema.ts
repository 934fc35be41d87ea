// The part of JSON Schema that the stand-ins' tools use.

import type { Json } from './listen.ts';
import { isObject } from './listen.ts';

export const string = (rules: Json = {}): Json => ({ type: 'string', ...rules });
export const integer = (rules: Json = {}): Json => ({ type: 'integer', ...rules });
export const boolean = (rules: Json = {}): Json => ({ type: 'boolean', ...rules });
export const oneOf = (...values: string[]) => string({ enum: values });
export const strings = (rules: Json = {}): Json => ({ type: 'array', items: string(), ...rules });

/** A name that ends in "?" is optional. */
export function object(fields: Record<string, Json>): Json {
  const required = Object.keys(fields).filter((name) => !name.endsWith('?'));
  const entries = Object.entries(fields).map(([name, field]) => [name.replace('?', ''), field]);
  return {
    type: 'object',
    properties: Object.fromEntries(entries),
    ...(required.length > 0 && { required }),
  };
}

function hasType(type: string, value: unknown) {
  if (type === 'integer') return Number.isInteger(value);
  if (type === 'array') return Array.isArray(value);
  if (type === 'object') return isObject(value);
  return typeof value === type;
}

/** The first way in which a value misses its schema, if any. */
export function violation(schema: Json, value, at = 'arguments'): string | undefined {
  if (!hasType(schema.type, value)) return `${at}: expected ${schema.type}`;
  if (schema.enum?.includes(value) === false) return `${at}: expected ${schema.enum.join(' | ')}`;
  if (schema.pattern && !new RegExp(schema.pattern).test(value)) return `${at}: invalid format`;
  const size = typeof value === 'number' ? value : value.length;
  if (size < (schema.minimum ?? schema.minLength ?? schema.minItems)) return `${at}: too small`;
  if (size > (schema.maximum ?? schema.maxLength ?? schema.maxItems)) return `${at}: too big`;
  if (schema.items) {
    return (value as unknown[]).map((item, index) => violation(schema.items, item, `${at}.${index}`)).find(Boolean);
  }
  const missing = schema.required?.find((name: string) => value[name] === undefined);
  if (missing) return `${missing} is required`;
  return Object.entries<Json>(schema.properties ?? {})
    .filter(([name]) => value[name] !== undefined)
    .map(([name, field]) => violation(field, value[name], name))
    .find(Boolean);
}
