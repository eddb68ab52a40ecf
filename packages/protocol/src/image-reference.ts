/** Names of OCI images, read as container tools read them. */

export interface ImageReference {
  /** A host, perhaps with a port, in lower case. Docker Hub is `docker.io`. */
  registry: string;
  repository: string;
  tag: string;
  digest: string | undefined;
}

const MAX_LENGTH = 1024;
const REGISTRY = /^([a-z0-9.-]+|\[[a-f0-9:.]+\])(:\d{1,5})?$/i;
const NAME_PART = /^[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*$/;
const NAME_TAG_DIGEST = /^([^:@]+)(?::(\w[\w.-]{0,127}))?(?:@(sha256:[a-f0-9]{64}))?$/;
const DOCKER_HUB = ['index.docker.io', 'registry-1.docker.io'];

export function normalizeRegistry(registry: string): string {
  const host = registry.toLowerCase();
  return DOCKER_HUB.includes(host) ? 'docker.io' : host;
}

export function parseImageReference(text: string): ImageReference | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const [first = '', ...rest] = text.trim().split('/');
  const namesRegistry = rest.length > 0 && (/[.:A-Z]/.test(first) || first === 'localhost');
  const registry = namesRegistry ? normalizeRegistry(first) : 'docker.io';
  const [, name, tag = 'latest', digest] = NAME_TAG_DIGEST.exec(namesRegistry ? rest.join('/') : text.trim()) ?? [];
  if (!name?.split('/').every((part) => NAME_PART.test(part))) return undefined;
  if (!REGISTRY.test(registry) || !URL.canParse(`https://${registry}`)) return undefined;
  const repository = registry === 'docker.io' && !name.includes('/') ? `library/${name}` : name;
  return { registry, repository, tag, digest };
}
