import type { AppState } from '../../agent/contract/state.ts';
import { useApp } from './app.ts';
import { send } from './bridge.ts';
import { takeBackQuestions } from './drafts.ts';
import { follow } from './open-chat.ts';

/** Asks the agent how things stand, and keeps the stores in step from then on. */
export async function connect(): Promise<void> {
  const newerThanSnapshot: Partial<AppState> = {};
  window.steward.listen((event) => {
    if (event.type === 'state.changed') useApp.setState(Object.assign(newerThanSnapshot, event.state));
    if ('turnId' in event) follow(event);
    if (event.type === 'turn.ended' && event.returnedQuestion) void takeBackQuestions();
  });
  useApp.setState({ ...(await send('state.get', {})), ...newerThanSnapshot });
  void takeBackQuestions();
}
