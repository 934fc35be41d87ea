// nextDash's health, inbox and settings tools, all of them reads.
import type { Json } from './listen.ts';
import type { Bookmark, State, Tool } from './nextdash-state.ts';
import {
  blocks,
  brief,
  clamp,
  DAY,
  findBookmark,
  findContainer,
  firstBookmark,
  matches,
  READ,
  refuse,
  sorted,
  tally,
  time,
} from './nextdash-state.ts';
import { boolean, integer, object, oneOf, string } from './schema.ts';

const healthRead = { needs: 'mcpHealthInbox', annotations: READ, inputSchema: object({}) } as const;
const settingsRead = { ...healthRead, needs: 'mcpSettingsOverview' } as const;
const flag = oneOf('broken', 'content', 'duplicate', 'unused', 'healthy');

function row(state: State, b: Bookmark) {
  const { name, url, page } = brief(state, b);
  return { name, url, page, category: b.category ?? '', tags: b.tags, ...blocks(state, b) };
}
type Row = ReturnType<typeof row>;

const mean = (all: number[]) => Math.round(all.reduce((a, b) => a + b, 0) / (all.length || 1));
const date = (daysAgo: number) => time(Date.now() - daysAgo * DAY).slice(0, 10);

const sortKeys: Record<string, (row: Row) => string | number> = {
  score: (r) => r.health.score,
  name: (r) => r.name.toLowerCase(),
  opens: (r) => r.usage.opens,
  last_opened: (r) => r.usage.last_opened,
  added: (r) => r.usage.added,
  uptime: (r) => r.monitoring.uptime_percent,
};
const groupKeys: Record<string, (row: Row) => string[]> = {
  page: (r) => [r.page],
  category: (r) => [r.category],
  tag: (r) => r.tags,
  status: (r) => [r.health.status],
  flag: (r) => r.health.flags,
  linked_container: (r) => [r.container ? 'linked' : 'unlinked'],
};

function summary(state: State) {
  const scores = state.bookmarks.map((b) => blocks(state, b).health.score);
  const down = state.bookmarks.filter((b) => b.down).length;
  return {
    checked: scores.length,
    up: scores.length - down,
    down,
    certificates_due: state.bookmarks.filter((b) => b.certificateDue).length,
    inbox_unread: state.inbox.length,
    avg_score: mean(scores),
    score_buckets: ['0-49', '50-74', '75-89', '90-99', '100'].map((range) => {
      const [low = 0, high = low] = range.split('-').map(Number);
      return { range, count: scores.filter((score) => score >= low && score <= high).length };
    }),
  };
}

function sinceMs(text: string) {
  const [, count, unit] = /^(\d+)([dw])$/.exec(text) ?? [];
  const ms = unit ? Date.now() - Number(count) * DAY * (unit === 'w' ? 7 : 1) : Date.parse(text);
  return Number.isNaN(ms) ? refuse('added_since must be a date, or like 30d or 8w.') : ms;
}

function passes(state: State, b: Bookmark, args: Json) {
  const { health, monitoring, container, page } = row(state, b);
  const filters: Record<string, (wanted) => boolean> = {
    page: (wanted) => [page.toLowerCase(), String(b.pageId)].includes(wanted.toLowerCase()),
    category: (wanted) => b.category === wanted.toLowerCase(),
    added_since: (wanted) => b.createdAt >= sinceMs(wanted),
    min_score: (wanted) => health.score >= wanted,
    max_score: (wanted) => health.score <= wanted,
    unused_days: (wanted) => (b.lastOpened ?? 0) <= Date.now() - wanted * DAY,
    opened_min: (wanted) => b.openCount >= wanted,
    opened_max: (wanted) => b.openCount <= wanted,
    monitored: (wanted) => monitoring.monitored === wanted,
    linked_container: (wanted) => Boolean(container) === wanted,
    has_note: (wanted) => Boolean(b.note) === wanted,
    status: (wanted) => health.status === wanted,
    flag: (wanted) => health.flags.includes(wanted),
  };
  const given = Object.entries(filters).filter(([name]) => (args[name] ?? '') !== '');
  return matches(b, args) && given.every(([name, test]) => test(args[name]));
}

const optional = (field: Json, names: string) =>
  Object.fromEntries(names.split(' ').map((name) => [`${name}?`, field]));

function structure({ pages }: State) {
  return { pages: pages.length, categories: pages.flatMap((page) => page.categories).length };
}

export const healthTools: Tool[] = [
  {
    ...healthRead,
    name: 'get_health_summary',
    description: 'How many bookmarks are up or down, from the cached health report.',
    run: (_, state) => summary(state),
  },
  {
    ...healthRead,
    name: 'list_health_issues',
    description: 'Bookmarks that are down or whose certificate is due.',
    inputSchema: object({
      ...optional(integer(), 'limit max_score'),
      'status?': oneOf('down', 'certificate_due'),
      'flag?': flag,
      'sort?': oneOf('score', 'since', 'name'),
    }),
    run({ limit, status, sort = 'score', flag, max_score }, state) {
      const searchAll = flag !== undefined || max_score !== undefined;
      const found = state.bookmarks
        .filter((b) => searchAll || b.down || b.certificateDue)
        .filter((b) => !status || (status === 'down' ? b.down : b.certificateDue))
        .filter((b) => passes(state, b, { flag, max_score }))
        .map((b): Json => {
          const { name, url, page, category, health } = row(state, b);
          return {
            name,
            url,
            page,
            category,
            status: b.down ? 'down' : 'up',
            since: b.down ? `${date(1)}T04:00:00Z` : '',
            certificate_due: Boolean(b.certificateDue),
            score: health.score,
            reasons: health.reasons,
            flags: health.flags,
          };
        });
      const issues = sorted(found, (entry) => entry[sort]).slice(0, clamp(limit, 25, 100));
      return { issues, total: found.length, truncated: issues.length < found.length };
    },
  },
  {
    ...healthRead,
    name: 'list_inbox',
    description: 'Unread links in the Inbox.',
    inputSchema: object({ 'limit?': integer() }),
    run({ limit }, { inbox }) {
      const items = inbox.slice(0, clamp(limit, 25, 100));
      return { items, truncated: items.length < inbox.length };
    },
  },
  {
    ...healthRead,
    name: 'query_bookmarks',
    description: 'Filter, sort and group bookmarks by health, usage and place.',
    inputSchema: object({
      ...optional(string(), 'query page category tag added_since'),
      ...optional(integer(), 'min_score max_score unused_days opened_min opened_max limit'),
      ...optional(boolean(), 'monitored linked_container has_note'),
      'status?': oneOf('ok', 'broken', 'unknown'),
      'flag?': flag,
      'sort?': oneOf(...Object.keys(sortKeys)),
      'order?': oneOf('asc', 'desc'),
      'group_by?': oneOf(...Object.keys(groupKeys)),
    }),
    run(args, state) {
      const found = state.bookmarks.filter((b) => passes(state, b, args)).map((b) => row(state, b));
      const keys = groupKeys[args.group_by];
      const limit = keys && args.limit === 0 ? 0 : clamp(args.limit, 25, 100);
      const bookmarks = sorted(found, sortKeys[args.sort ?? 'name'], args.order).slice(0, limit);
      const average = (key: string) => mean(found.filter((r) => keys?.(r).includes(key)).map((r) => r.health.score));
      return {
        total: found.length,
        returned: bookmarks.length,
        truncated: bookmarks.length < found.length,
        notes: [],
        groups: keys && tally(found.flatMap(keys)).map((g) => ({ ...g, avg_score: average(g.key) })),
        bookmarks,
      };
    },
  },
  {
    ...healthRead,
    name: 'get_stats',
    description: 'Totals for bookmarks, health, usage, the Inbox and the Trash.',
    inputSchema: object({ 'trend_days?': integer() }),
    run({ trend_days }, state) {
      const rows = state.bookmarks.map((b) => row(state, b));
      const health = summary(state);
      const { trash } = state;
      return {
        bookmarks: {
          total: rows.length,
          unsorted: 0,
          per_page: tally(rows.map((r) => r.page)),
          per_category: tally(rows.map((r) => r.category)),
          per_tag_top: tally(rows.flatMap((r) => r.tags)),
        },
        health,
        monitoring: { monitored: rows.length },
        usage: { opens: rows.reduce((sum, r) => sum + r.usage.opens, 0) },
        trend: Array.from({ length: clamp(trend_days, 30, 90) }, (_, ago) => ({
          date: date(ago),
          avg_score: health.avg_score,
        })).reverse(),
        ...(state.switches.mcpContainersRead && { containers: { total: state.containers.length } }),
        inbox: { unread: state.inbox.length },
        trash: {
          items: trash.length,
          by_kind: { bookmark: trash.length },
          oldest: time(trash[0]?.deletedAt),
          newest: time(trash.at(-1)?.deletedAt),
        },
        notes: [],
      };
    },
  },
  {
    ...healthRead,
    name: 'get_bookmark_history',
    description: "One bookmark's checks, day by day.",
    inputSchema: object({ url: string(), 'days?': integer() }),
    run({ url, days }, state) {
      const b = firstBookmark(state, url);
      const { usage, health } = blocks(state, b);
      const history = Array.from({ length: clamp(days, 30, 90) }, (_, ago) => {
        const ok = b.down && ago < 2 ? 0 : 96;
        return { date: date(ago), checks: 96, ok, uptime_ratio: ok / 96, mean_response_ms: 84 };
      });
      const last_failure = b.down && { at: health.last_checked, kind: b.down };
      return { name: b.name, days: history.reverse(), usage, health, last_failure };
    },
  },
  {
    ...healthRead,
    name: 'service_get',
    description: 'One service: its bookmark, checks, feeds, container and timeline.',
    inputSchema: object({ ...optional(string(), 'url container host'), 'page?': integer() }),
    run(args, state) {
      if (!args.url && !args.container) refuse('url or container is required');
      const b = args.url
        ? findBookmark(state, args)
        : state.bookmarks.find((x) => x.container === findContainer(state, args.container).name);
      return {
        bookmark: b ? row(state, b) : null,
        checks: state.netChecks.filter((check) => check.url === b?.url),
        feeds: [],
        container: b ? blocks(state, b).container : null,
        timeline: [],
      };
    },
  },
  {
    ...settingsRead,
    name: 'get_settings_overview',
    description: 'A summary of the settings, without secrets.',
    run: (_, state) => ({
      health: { enabled: true, interval_minutes: 15 },
      containers: { enabled: true, control: true },
      structure: structure(state),
      features: { inbox: true, status_page: false },
      appearance: { theme: 'dark' },
      assistant: state.switches,
    }),
  },
  {
    ...settingsRead,
    name: 'get_app_status',
    description: "nextDash's version, counts and uptime.",
    run: (_, state) => ({
      version: { current: '1.0.0', build: 'stand-in', update_check: true, update_available: false },
      data: { writable: true },
      counts: { ...structure(state), bookmarks: state.bookmarks.length },
      status_page: { enabled: false },
      feeds: { count: 0 },
      uptime: { seconds: 259_200 },
    }),
  },
];
