import type { CommandInput } from '../contract/commands.ts';
import { BUILT_IN, NO_MODEL, type Provider } from '../contract/settings.ts';
import type { ProviderStatus } from '../contract/state.ts';
import type { Network } from '../host/network.ts';
import type { Secrets } from '../host/secrets.ts';
import type { SettingsFile } from '../host/settings-file.ts';
import { squash } from '../support/text.ts';
import { cleanBaseUrl, type Endpoint } from './openai/endpoint.ts';

/** A key is filed under its address too, so that editing the address never sends it somewhere new. */
const accountOf = ({ id, baseUrl }: Provider): string => `provider:${id}@${new URL(cleanBaseUrl(baseUrl)).origin}`;

export function cleanKey(typed: string | undefined): string | undefined {
  const key = typed?.trim().replace(/^bearer\s+/i, '');
  if (key && /[^\x21-\x7e]/.test(key))
    throw new Error('The key holds a space or a character that no key has. Copy it again.');
  return key || undefined;
}

/** The servers that the user has set up, and their keys. */
export class Providers {
  readonly #settings: SettingsFile;
  readonly #secrets: Secrets;
  readonly #network: Network;

  constructor(settings: SettingsFile, secrets: Secrets, network: Network) {
    this.#settings = settings;
    this.#secrets = secrets;
    this.#network = network;
  }

  list(): Promise<ProviderStatus[]> {
    return Promise.all(this.#settings.read().providers.map((provider) => this.#status(provider)));
  }

  /** An empty key leaves the saved one as it is. */
  async save({ key: typedKey, ...fields }: CommandInput<'provider.save'>): Promise<ProviderStatus> {
    const key = cleanKey(typedKey);
    const { providers } = this.#settings.read();
    const provider = {
      ...fields,
      id: fields.id ?? freeId(fields.name, providers),
      baseUrl: cleanBaseUrl(fields.baseUrl),
    };
    const position = providers.findIndex(({ id }) => id === provider.id);
    const before = providers[position];
    if (key) await this.#secrets.set(accountOf(provider), key);
    if (before && accountOf(before) !== accountOf(provider)) await this.#secrets.remove(accountOf(before));
    this.#settings.update({ providers: before ? providers.with(position, provider) : [...providers, provider] });
    return this.#status(provider);
  }

  async remove(id: string): Promise<void> {
    await this.removeKey(id);
    const { providers, model, models } = this.#settings.read();
    this.#settings.update({
      providers: providers.filter((provider) => provider.id !== id),
      models: models.filter(({ provider }) => provider !== id),
      model: model?.provider === id ? undefined : model,
    });
  }

  removeKey(id: string): Promise<void> {
    return this.#secrets.remove(accountOf(this.#find(id)));
  }

  async endpoint(id: string): Promise<Endpoint> {
    const provider = this.#find(id);
    const { value } = await this.#secrets.get(accountOf(provider), provider.keyVariable);
    return {
      name: provider.name,
      baseUrl: cleanBaseUrl(provider.baseUrl),
      key: cleanKey(value),
      network: this.#network,
    };
  }

  #find(id: string): Provider {
    const provider = this.#settings.read().providers.find((candidate) => candidate.id === id);
    if (!provider) throw new Error(`There is no provider "${id}". Add it in Settings, or choose another model.`);
    return provider;
  }

  async #status(provider: Provider): Promise<ProviderStatus> {
    return { provider, key: (await this.#secrets.get(accountOf(provider), provider.keyVariable)).place };
  }
}

function freeId(name: string, providers: Provider[]): string {
  const taken = [BUILT_IN, NO_MODEL.provider, ...providers.map(({ id }) => id)];
  const base = squash(name) || 'provider';
  let id = base;
  for (let number = 2; taken.includes(id); number++) id = `${base}${number}`;
  return id;
}
