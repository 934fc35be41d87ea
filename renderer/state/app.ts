import { create } from 'zustand';
import { NO_MODEL, type Settings, sameModel, THIS_COMPUTER } from '../../agent/contract/settings.ts';
import type { AppState } from '../../agent/contract/state.ts';
import { act } from './bridge.ts';

/** Filled by `connect` before anything is drawn. */
export const useApp = create<AppState>(() => ({}) as AppState);

export const updateSettings = (changes: Partial<Settings>): void => act('settings.update', changes);

export const useModelName = (): string =>
  useApp(({ settings: { model = NO_MODEL }, localModels }) =>
    sameModel(model, NO_MODEL) ? 'No model' : (localModels.find(({ id }) => id === model.id)?.name ?? model.id),
  );

/** What each server is called in a list, by its name. */
export function useServerLabels(): Record<string, string> {
  const connections = useApp(({ settings }) => settings.connections);
  return Object.fromEntries([[THIS_COMPUTER, 'This computer'], ...connections.map(({ name }) => [name, name])]);
}
