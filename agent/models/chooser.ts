import { BUILT_IN, type ModelRef, type ModelTraits, NO_MODEL, type Settings, sameModel } from '../contract/settings.ts';
import { GuidedModel, type World } from './guided/guided-model.ts';
import type { ModelHost } from './local/host.ts';
import type { ModelLibrary } from './local/library.ts';
import type { Model } from './model.ts';
import { ChatCompletionsModel } from './openai/chat-completions.ts';
import { reportedTraits } from './openai/discovery.ts';
import type { Endpoint } from './openai/endpoint.ts';
import type { Providers } from './providers.ts';

/** A model from Settings, or one on a server that was named for this run only. */
export type ModelChoice = (ModelRef | { endpoint: Endpoint; id: string }) & Pick<ModelTraits, 'kind'>;

interface Services {
  settings(): Settings;
  providers: Providers;
  library: ModelLibrary;
  host: ModelHost;
  world: World;
}

/** For a server that does not say. Modest, since too high a guess loses the start of a chat in silence. */
const ASSUMED_WINDOW = 32_000;

/** Makes a working model out of a choice. What the user set outranks what a file or a server says of itself. */
export class ModelChooser {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  async open(choice: ModelChoice): Promise<Model> {
    const { world } = this.#services;
    if ('provider' in choice && choice.provider === NO_MODEL.provider) return new GuidedModel(world);
    const plain = await this.plain(choice);
    return plain.info.kind === 'guided' ? new GuidedModel(world, plain) : plain;
  }

  /** The model itself, with no guidance around it. */
  async plain(choice: ModelChoice): Promise<Model> {
    const { settings, providers, library, host } = this.#services;
    const { models, builtIn } = settings();
    const saved = 'provider' in choice ? models.find((traits) => sameModel(traits, choice)) : undefined;
    const setKind = choice.kind ?? saved?.kind;

    if ('provider' in choice && choice.provider === BUILT_IN) {
      const path = library.pathOf(choice.id);
      const { hasTools, trainedWindow } = await host.inspect(path);
      return host.model(choice.id, path, {
        provider: 'Built in',
        name: library.nameOf(choice.id),
        kind: setKind ?? library.listedKind(choice.id) ?? (hasTools ? 'tool-calling' : 'guided'),
        contextWindow: Math.min(saved?.contextWindow ?? builtIn.contextWindow, trainedWindow),
      });
    }
    const endpoint = 'endpoint' in choice ? choice.endpoint : await providers.endpoint(choice.provider);
    const reported = await reportedTraits(endpoint, choice.id);
    return new ChatCompletionsModel(endpoint, {
      provider: endpoint.name,
      name: choice.id,
      kind: setKind ?? reported.kind ?? 'tool-calling',
      contextWindow: saved?.contextWindow ?? reported.contextWindow ?? ASSUMED_WINDOW,
    });
  }
}
