import { create } from 'zustand';
import { NO_MODEL, type Settings, sameModel } from '../../agent/contract/settings.ts';
import type { AppState } from '../../agent/contract/state.ts';
import { act } from './bridge.ts';

/** Filled by `connect` before anything is drawn. */
export const useApp = create<AppState>(() => ({}) as AppState);

export const updateSettings = (changes: Partial<Settings>): void => act('settings.update', changes);

export const useModelName = (): string =>
  useApp(({ settings: { model = NO_MODEL }, localModels }) =>
    sameModel(model, NO_MODEL) ? 'No model' : (localModels.find(({ id }) => id === model.id)?.name ?? model.id),
  );
