import type { ChatHit } from '../contract/turn.ts';
import type { Database } from './database.ts';

const MOST_HITS = 30;

/** Each word is quoted, so none is read as an operator, and may be the start of a longer one. */
const queryOf = (typed: string): string =>
  (typed.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).map((word) => `"${word}"*`).join(' ');

/** The chats in which a question or its answer holds every word, each with its latest such passage. */
export function searchChats(database: Database, typed: string): ChatHit[] {
  const query = queryOf(typed);
  if (!query) return [];
  return database.all(
    `SELECT chat_id AS chatId, snippet(said, 0, '', '', '…', 14) AS passage
     FROM said JOIN turns ON position = said.rowid
     WHERE said MATCH ?1 AND +said.rowid IN (
       SELECT max(position) FROM said JOIN turns ON position = said.rowid WHERE said MATCH ?1 GROUP BY chat_id
     )
     ORDER BY position DESC LIMIT ${MOST_HITS}`,
    query,
  );
}
