import type { Fact, View } from '../contract/result.ts';

/** Nothing, if there are no rows. */
export const table = (title: string, columns: string[], rows: string[][]): View[] =>
  rows.length ? [{ type: 'table', title, columns, rows }] : [];

/** Those without a value are left out. */
export const factsOf = (values: Record<string, string | undefined | false>): Fact[] =>
  Object.entries(values).flatMap(([label, value]) => (value ? [{ label, value }] : []));
