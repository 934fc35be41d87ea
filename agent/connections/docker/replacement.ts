import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type Docker from 'dockerode';
import { createContainer } from './create.ts';

/** What an image brings itself. A value that the container merely inherited has to give way to the new image's. */
const INHERITED = ['Cmd', 'Entrypoint', 'WorkingDir', 'User', 'Healthcheck', 'StopSignal'];

type Config = Record<string, unknown>;

const ownEntries = (all: unknown, inherited: unknown): Config =>
  Object.fromEntries(
    Object.entries(all ?? {}).filter(([key, value]) => !isDeepStrictEqual(value, (inherited as Config | null)?.[key])),
  );

/** The same container, on another image. */
function optionsFor(
  old: Docker.ContainerInspectInfo,
  oldImage: Docker.ImageInspectInfo,
  image: string,
): Docker.ContainerCreateOptions {
  const [config, inherited] = [{ ...old.Config } as Config, (oldImage.Config ?? {}) as Config];
  // Docker drops an image's command once the entrypoint is overridden.
  const hasOwnEntrypoint = !isDeepStrictEqual(config.Entrypoint ?? null, inherited.Entrypoint ?? null);
  for (const key of INHERITED)
    if (isDeepStrictEqual(config[key], inherited[key]) && !(key === 'Cmd' && hasOwnEntrypoint)) delete config[key];
  if (old.Id.startsWith(old.Config.Hostname) || /^(host|container:)/.test(old.HostConfig.NetworkMode ?? ''))
    delete config.Hostname;

  const { Binds, Mounts = [] } = old.HostConfig;
  const declared = [
    ...(Binds ?? []).map((bind) => bind.split(':')[1]),
    ...Mounts.filter(({ Source, Type }) => Source || Type !== 'volume').map(({ Target }) => Target),
  ];
  const isDeclared = (path: string): boolean => declared.some((each) => posix.relative(each ?? '/', path) === '');
  // A volume with no name of its own would otherwise be left behind, and its data with it.
  const unnamed = old.Mounts.filter(({ Type, Destination }) => Type === 'volume' && !isDeclared(Destination));
  return {
    ...config,
    name: old.Name.slice(1),
    Image: image,
    Env: (old.Config.Env ?? []).filter((variable) => !oldImage.Config?.Env?.includes(variable)),
    Labels: ownEntries(config.Labels, inherited.Labels) as Record<string, string>,
    HostConfig: {
      ...old.HostConfig,
      Mounts: Mounts.filter(({ Target }) => declared.includes(Target)),
      Binds: [
        ...(Binds ?? []),
        ...unnamed.map(({ Name, Destination, RW }) => `${Name}:${Destination}${RW ? '' : ':ro'}`),
      ],
    },
  };
}

async function createLike(
  old: Docker.ContainerInspectInfo,
  options: Docker.ContainerCreateOptions,
  client: Docker,
): Promise<Docker.Container> {
  const networks = Object.entries(old.NetworkSettings.Networks ?? {})
    .filter(([name]) => !['host', 'none'].includes(name))
    .map(([name, { IPAMConfig, Links, Aliases, NetworkID }]) => ({
      name,
      isFirst: [name, NetworkID].includes(old.HostConfig.NetworkMode?.replace(/^default$/, 'bridge') ?? ''),
      endpoint: { IPAMConfig, Links, Aliases: Aliases?.filter((alias: string) => !old.Id.startsWith(alias)) },
    }));
  // Engines before 25 take only one network at creation.
  const first = networks.filter(({ isFirst }) => isFirst).map(({ name, endpoint }) => [name, endpoint]);
  const created = await createContainer(client, {
    ...options,
    NetworkingConfig: { EndpointsConfig: Object.fromEntries(first) },
  });
  try {
    for (const { name, isFirst, endpoint } of networks)
      if (!isFirst) await client.getNetwork(name).connect({ Container: created.id, EndpointConfig: endpoint });
  } catch (error) {
    await created.remove();
    throw error;
  }
  return created;
}

export async function clone(client: Docker, id: string, target: Docker): Promise<void> {
  const old = await client.getContainer(id).inspect();
  await createLike(old, optionsFor(old, await client.getImage(old.Image).inspect(), old.Config.Image), target);
}

/** Puts a new container in an old one's place. The old one is kept, stopped and renamed, until the new one has proved itself. */
export class Replacement {
  readonly #client: Docker;
  readonly #oldId: string;
  #old?: Docker.ContainerInspectInfo;
  #new?: Docker.Container;

  constructor(client: Docker, id: string) {
    this.#client = client;
    this.#oldId = id;
  }

  async begin(image: string): Promise<void> {
    const container = this.#client.getContainer(this.#oldId);
    const old = await container.inspect();
    const options = optionsFor(old, await this.#client.getImage(old.Image).inspect(), image);

    await container.rename({ name: `${options.name}-before-update` });
    this.#old = old;
    if (old.State.Running) await container.stop();
    this.#new = await createLike(old, options, this.#client);
    await this.#new.start();
  }

  async keep(): Promise<void> {
    await this.#client.getContainer(this.#oldId).remove();
  }

  async goBack(): Promise<void> {
    await this.#new?.remove({ force: true });
    if (!this.#old) return;
    const container = this.#client.getContainer(this.#oldId);
    await container.rename({ name: this.#old.Name.slice(1) });
    if (this.#old.State.Running && !(await container.inspect()).State.Running) await container.start();
  }
}
