// nextDash's always-on tools and the ones that edit bookmarks.

import type { State, Tool } from './nextdash-state.ts';
import {
  blocks,
  brief,
  clamp,
  DESTROY,
  findBookmark,
  findPage,
  firstBookmark,
  matches,
  READ,
  refuse,
  sameUrl,
  slug,
  tally,
  WRITE,
} from './nextdash-state.ts';
import { integer, object, string, strings } from './schema.ts';

type Page = State['pages'][number];

const address = { url: string(), 'page?': integer() };
const edit = { needs: 'mcpBookmarksWrite', token: true, annotations: WRITE } as const;
const lower = (tags: string[] = []) => tags.map((tag) => tag.trim().toLowerCase());

function findCategory(page: Page, wanted: string) {
  const found = page.categories.find(({ id, name }) => id === wanted || name.toLowerCase() === wanted.toLowerCase());
  return found ?? refuse(`No category "${wanted}" on page ${page.name}.`);
}

function checkFreeName(page: Page, name: string) {
  if (!name.trim()) refuse('name is required');
  if (page.categories.some((category) => slug(category.name) === slug(name))) {
    refuse(`A category named "${name}" already exists on that page.`);
  }
}

export const bookmarkTools: Tool[] = [
  {
    name: 'search_bookmarks',
    description: 'Search bookmarks by name, URL, note or tag. An empty query lists them all.',
    needs: 'mcpEnabled',
    annotations: READ,
    inputSchema: object({ 'query?': string(), 'tag?': string(), 'limit?': integer() }),
    run(args, state) {
      const found = state.bookmarks.filter((b) => matches(b, args));
      const limit = clamp(args.limit, 20, 100);
      return {
        bookmarks: found.slice(0, limit).map((b) => brief(state, b)),
        total: found.length,
        truncated: found.length > limit || undefined,
      };
    },
  },
  {
    name: 'get_bookmark',
    description: 'Everything known about one bookmark.',
    needs: 'mcpEnabled',
    annotations: READ,
    inputSchema: object({ url: string() }),
    run({ url }, state) {
      const b = firstBookmark(state, url);
      const { health, monitoring, usage, container } = blocks(state, b);
      return {
        ...brief(state, b),
        createdAt: b.createdAt,
        lastOpened: b.lastOpened,
        lastChecked: Date.now(),
        openCount: b.openCount || undefined,
        reachable: !b.down,
        lastError: b.down,
        usage,
        ...(state.switches.mcpHealthInbox && { health, monitoring }),
        ...(state.switches.mcpContainersRead && { container }),
      };
    },
  },
  {
    name: 'list_tags',
    description: 'Every tag in use, commonest first.',
    needs: 'mcpEnabled',
    annotations: READ,
    inputSchema: object({}),
    run(_, state) {
      const counts = tally(state.bookmarks.flatMap((b) => b.tags));
      return { tags: counts.map(({ key, count }) => ({ tag: key, count })) };
    },
  },
  {
    name: 'list_pages',
    description: 'The pages and their categories.',
    needs: 'mcpEnabled',
    annotations: READ,
    inputSchema: object({}),
    run: (_, state) => ({ pages: state.pages }),
  },
  {
    ...edit,
    name: 'add_bookmark',
    description: 'Add a bookmark. A URL that is already saved is refused.',
    needs: 'mcpEnabled',
    inputSchema: object({
      ...address,
      'name?': string(),
      'category?': string(),
      'tags?': strings(),
      'note?': string(),
    }),
    run(args, state) {
      const { url, category, note } = args;
      const host = URL.parse(url)?.hostname || refuse('Invalid URL.');
      const page = findPage(state, args.page || state.pages[0]?.id);
      if (state.bookmarks.some((b) => sameUrl(b.url, url))) refuse('Duplicate bookmark URL');
      const name = args.name || host;
      const usage = { createdAt: Date.now(), openCount: 0 };
      const tags = lower(args.tags);
      state.bookmarks.push({ name, url, pageId: page.id, category, tags, note, ...usage });
      return { added: true, name, url, page: page.name };
    },
  },
  {
    ...edit,
    name: 'update_bookmark',
    description: "Change a bookmark's name, note or tags. Its URL cannot change.",
    inputSchema: object({
      ...address,
      'name?': string(),
      'note?': string(),
      'tags_add?': strings(),
      'tags_remove?': strings(),
    }),
    run(args, state) {
      const [added, removed] = [lower(args.tags_add), lower(args.tags_remove)];
      if (!args.name && args.note === undefined && added.length + removed.length === 0) {
        refuse('Nothing to change: give name, note, tags_add or tags_remove.');
      }
      const b = findBookmark(state, args);
      b.name = args.name || b.name;
      if (args.note !== undefined) b.note = args.note || undefined;
      b.tags = [...new Set([...b.tags, ...added])].filter((tag) => !removed.includes(tag));
      return { updated: true, url: b.url, page: findPage(state, b.pageId).name };
    },
  },
  {
    ...edit,
    name: 'move_bookmark',
    description: 'Move a bookmark to another page or category.',
    inputSchema: object({ ...address, to_page: integer(), 'to_category?': string() }),
    run(args, state) {
      const b = findBookmark(state, args);
      const page = findPage(state, args.to_page);
      const category = args.to_category ? findCategory(page, args.to_category).id : undefined;
      const twin = state.bookmarks.find(
        (other) => other !== b && other.pageId === page.id && sameUrl(other.url, b.url),
      );
      if (twin) {
        const conflict = brief(state, twin);
        refuse('That URL is already on the target page.', { reason: 'duplicate_url', conflict });
      }
      Object.assign(b, { pageId: page.id, category });
      return { moved: true, url: b.url, page: page.name, pageId: page.id, category };
    },
  },
  {
    ...edit,
    name: 'delete_bookmark',
    description: 'Delete a bookmark.',
    annotations: DESTROY,
    inputSchema: object(address),
    run(args, state) {
      const b = findBookmark(state, args);
      state.bookmarks.splice(state.bookmarks.indexOf(b), 1);
      state.trash.push({ ...b, deletedAt: Date.now() });
      return { deleted: true, name: b.name, url: b.url, page: findPage(state, b.pageId).name };
    },
  },
  {
    ...edit,
    name: 'create_category',
    description: 'Add a category to a page.',
    inputSchema: object({ page: integer(), name: string() }),
    run({ page: id, name }, state) {
      const page = findPage(state, id);
      checkFreeName(page, name);
      page.categories.push({ id: slug(name), name });
      return { created: true, category: slug(name), name, page: page.name };
    },
  },
  {
    ...edit,
    name: 'rename_category',
    description: 'Rename a category, given by id or name.',
    inputSchema: object({ page: integer(), category: string(), name: string() }),
    run({ page: id, category: wanted, name }, state) {
      const page = findPage(state, id);
      const category = findCategory(page, wanted);
      checkFreeName({ ...page, categories: page.categories.filter((c) => c !== category) }, name);
      category.name = name;
      return { renamed: true, category: category.id, name, page: page.name };
    },
  },
];
