import type { ImageName } from '../../connections/docker/image-name.ts';
import type { Image } from '../../connections/docker/images.ts';
import type { Repository } from '../../connections/docker/registry.ts';
import { newerTags } from './versions.ts';

/** An image that a server has, and the name that it was pulled by. */
export interface Pulled {
  name: ImageName;
  image: Image;
}

/** What a registry has that is newer. */
export interface Offer {
  minor?: string;
  major?: string;
  hasMoved?: boolean;
  problem?: string;
}

/** A tag's digest also changes when only another architecture's image was rebuilt. */
export async function hasMoved({ name, image }: Pulled, repository: Repository): Promise<boolean> {
  const isOwn = (digest?: string): boolean =>
    image.Id === digest || image.RepoDigests.some((own) => own.endsWith(`@${digest}`));
  if (name.digest || isOwn(await repository.digestOf(name.tag))) return false;
  const top = await repository.manifest(name.tag);
  const fitting = top.manifests?.filter(
    ({ platform }) => platform?.os === image.Os && platform.architecture === image.Architecture,
  );
  if (!fitting) return !isOwn(top.config?.digest);
  for (const { digest } of fitting)
    if (isOwn(digest) || isOwn((await repository.manifest(digest)).config?.digest)) return false;
  return fitting.length > 0;
}

export async function offerFor(pulled: Pulled, repository: Repository): Promise<Offer> {
  const { tag } = pulled.name;
  const { tags, isComplete } = /\d/.test(tag) ? await repository.tags() : { tags: [], isComplete: true };
  const newer = newerTags(tag, tags);
  const offer = { ...newer, hasMoved: !newer.minor && (await hasMoved(pulled, repository)) };
  return isComplete
    ? offer
    : { ...offer, problem: 'It has more tags than Steward reads, so a newer one may have been missed.' };
}
